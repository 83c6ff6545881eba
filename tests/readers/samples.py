"""Small exports written for these tests, one for each layout, and what each must read as."""

# ruff: noqa: E501

import json
from dataclasses import dataclass

import numpy as np

from heatdash.readers.exports import read_file

NAN = float("nan")


def tabs(text):
    """Tables are written with bars here, so that empty cells can be seen."""
    return text.lstrip("\n").replace("|", "\t")


@dataclass(frozen=True)
class Sample:
    name: str
    text: str
    format: str
    x: tuple  # y is always x + 0.25, which catches swapped or shifted columns
    participant: str
    stimuli: tuple = ()
    time_ms: tuple = ()
    is_table: bool = True

    def write(self, folder, content=None):
        path = folder / self.name
        path.write_bytes(self.text.encode() if content is None else content)
        return path


def read(folder, name, text, **options):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return read_file(path, **options)


def labels(rows, name):
    return [label if isinstance(label, str) else None for label in rows.labels[name]]


def xs(rows):
    return [None if np.isnan(x) else x for x in rows.points.x.tolist()]


def asc(*blocks, screen="MSG\t1 GAZE_COORDS 0.00 0.00 1279.00 1023.00\n"):
    return "** CONVERTED FROM p.edf\n** DATE: \n**\n" + screen + "".join(blocks)


def block(start, *lines, eyes="RIGHT", samples="GAZE", events="GAZE", extra="", end=None):
    named = eyes.replace(" ", "\t")
    opening = [
        f"START\t{start} \t{named}\tSAMPLES\tEVENTS",
        f"EVENTS\t{events}\t{named}\tRATE\t 500.00",
        f"SAMPLES\t{samples}\t{named}\t{extra}RATE\t 500.00",
    ]
    return tabs("\n".join([*opening, *lines, f"END\t{end or start + 900} \tSAMPLES\n"]))


PARTICIPANTS = tabs("""
Participant|town|code|recall|use
007|Zürich|010|0.5|None
7|Genève|020|12.25|daily
8|NA|030||daily
""")
SMI_HEADER = """
## [iView]
## Sample Rate:|120
## Subject:|007
## Calibration Area:|1280|1024
## Stimulus Dimension [mm]:|376|301
## Head Distance [mm]:|700
Time|Type|Trial|L POR X [px]|L POR Y [px]|R POR X [px]|R POR Y [px]|Frame
"""
SMI_EVENTS_HEADER = """
[iView]
Subject:|007

Table Header for Fixations:
Event Type|Trial|Number|Start|End|Duration|Location X|Location Y|Dispersion X

"""
_TRIALS = [
    {"trial_type": "instructions", "trial_index": 0, "subject_id": "007"},
    {
        "trial_index": 1,
        "subject_id": "007",
        "stimulus": '<img id="a" src="café.png">',
        "webgazer_data": [{"x": 10.5, "y": 10.75, "t": 0}, {"x": 20.5, "y": 20.75, "t": 35}],
        "webgazer_targets": {"#a": {"x": 5, "y": 6, "width": 400, "height": 300}},
    },
]

# fmt: off
SAMPLES = {
    "smi samples": Sample("p Samples.txt", tabs(SMI_HEADER + """\
1000000|SMP|1|9.50|9.75|11.50|11.75|-1
1004000|MSG|1|# Message: café.png
1008000|SMP|1|0.00|0.00|20.50|20.75|-1
1016000|SMP|1|0.00|0.00|0.00|0.00|-1
"""), "SMI samples", (10.5, 20.5, NAN), "007", (None, "café.png", "café.png"), (1000, 1008, 1016)),
    "smi events": Sample("p Events.txt", tabs(SMI_EVENTS_HEADER + """\
UserEvent|1|1|1100000|# Message: café.png
Fixation L|1|2|1200000|1500000|300000|20.50|20.75|4
Saccade L|1|1|1150000|1200000|50000|1|1|2|2|3|4
Fixation L|1|1|1000000|1090000|90000|10.50|10.75|4
"""), "SMI events", (10.5, 20.5), "007", (None, "café.png"), (1000, 1200), False),
    "begaze raw": Sample("Raw Data.txt", tabs("""
RecordingTime [ms]|Trial|Stimulus|Participant|Category Group|Category Right|Point of Regard Right X [px]|Point of Regard Right Y [px]
5.5|Trial001|café.png|007|Information|Separator|-|-
5.5|Trial001|café.png|007|Eye|Fixation|10.5|10.75
13.5|Trial001|café.png|007|Eye|Blink|900.5|-70.25
21.5|Trial001|café.png|007|Eye|-|0.0|0.0031
29.5|Trial001|café.png|007|Eye|Saccade|20.5|20.75
"""), "SMI BeGaze raw data", (10.5, NAN, NAN, 20.5), "007", ("café.png",) * 4, (5.5, 13.5, 21.5, 29.5)),
    "begaze events": Sample("Event Statistics - Single.txt", tabs("""
Trial|Stimulus|Participant|Category|Index|Event Start Trial Time [ms]|Event Duration [ms]|Fixation Position X [px]|Fixation Position Y [px]|AOI Name
Trial001|café.png|007|Fixation|1|4.5|200|10.5|10.75|label
Trial001|café.png|007|Fixation|1|4.5|200|10.5|10.75|pipe
Trial001|café.png|007|Saccade|1|204.5|30|-|-|-
Trial001|café.png|007|Fixation|2|234.5|150|20.5|20.75|-
"""), "SMI BeGaze event statistics", (10.5, 20.5), "007", ("café.png",) * 2, (4.5, 234.5)),
    "pro lab": Sample("Data Export.tsv", tabs("""
Recording timestamp [μs]|Sensor|Participant name|Event|Event value|Gaze point X [DACS px]|Gaze point Y [DACS px]|Gaze point X [MCS norm]|Gaze point Y [MCS norm]|Presented Media name|Eye movement type|Eye movement type index
8000||007|ImageStimulusStart|café|||||||
8000|Eye Tracker|007|||10.5|10.75|0.1|0.2|café.png|Fixation|1
9000||007|MouseEvent|Down|||||||
16000|Eye Tracker|007|||20.5|20.75|0.2|0.3|café.png|Fixation|1
24000|Eye Tracker|007|||||||café.png|EyesNotFound|1
"""), "Tobii Pro Lab", (10.5, 20.5, NAN), "007", ("café.png",) * 3, (8, 16, 24)),
    "studio": Sample("Rec.tsv", tabs("""
ParticipantName|RecordingResolution|MediaName|RecordingTimestamp|EyeTrackerTimestamp|StudioEvent|GazePointX (ADCSpx)|GazePointY (ADCSpx)|
007|1920 x 1080||3||ImageStart|||
007|1920 x 1080|café.png|5|905||10.5|10.75|
007|1920 x 1080|café.png|13|913||||
"""), "Tobii Studio", (10.5, NAN), "007", ("café.png",) * 2, (5, 13)),
    "older studio": Sample("Rec-All-Data.tsv", "Data properties:\n\nSubject: 007\n\n" + tabs("""
Timestamp|Number|GazePointXLeft|GazePointYLeft|ValidityLeft|GazePointX|GazePointY|Event|StimuliName
18|0|10.5|10.75|0|10.5|10.75||No media
20|||||||ImageStart|
38|1|-1280|-1024|4|0|0||café.png
"""), "Tobii Studio All-Data", (10.5, NAN), "007", (None, "café.png"), (18, 38)),
    "asc": Sample("007.asc", asc("   12.5  13.5 14.5\n", block(
        100, "100|  10.5|  10.75|  900.0|...", "MSG|102 !V IMGLOAD FILL café.png",
        "102|   .|   .|    0.0|...", "104|  20.5|  20.75|  900.0|...",
        "EFIX R   104|200|98|  20.5|  20.75|  900",
    )), "EyeLink ASC", (10.5, NAN, 20.5), "007", (None, "café.png", "café.png"), (100, 102, 104), False),
    "fixation report": Sample("report.xls", tabs("""
RECORDING_SESSION_LABEL|TRIAL_INDEX|CURRENT_FIX_START|CURRENT_FIX_X|CURRENT_FIX_Y|picture
007|1|700|10.5|10.75|café.png
007|2|8|20.5|20.75|b.png
007|2|300|.|.|b.png
"""), "EyeLink Data Viewer fixation report", (10.5, 20.5, NAN), "007", ("café.png", "b.png", "b.png"), (700, 8, 300)),
    "sample report": Sample("samples.xls", tabs("""
RECORDING_SESSION_LABEL|TRIAL_INDEX|TIMESTAMP|LEFT_GAZE_X|LEFT_GAZE_Y|RIGHT_GAZE_X|RIGHT_GAZE_Y|RIGHT_IN_SACCADE|SAMPLE_MESSAGE
007|1|50|.|.|10.5|10.75|0|SYNCTIME
007|1|52|.|.|20.5|20.75|1|.
"""), "EyeLink Data Viewer sample report", (10.5, 20.5), "007", (), (50, 52)),
    "gazepoint": Sample("007_all_gaze.csv", tabs("""
MEDIA_ID|MEDIA_NAME|TIME(2024/01/02 10:00:00.000)|TIMETICK(f=10000000)|FPOGX|FPOGY|FPOGID|FPOGV|BPOGX|BPOGY|BPOGV|
0|café|0.00000|77|0.5|0.75|1|1|0.5|0.75|1|
0|café|0.01600|78|0.5|0.75|1|1|0.5|0.75|0|
1|b|0.00000|79|0.5|0.75|1|0|1.25|1.5|1|
"""), "Gazepoint", (0.5, NAN, 1.25), "007", ("café", "café", "b"), (0, 16, 0)),
    "pupil core": Sample("gaze_positions_on_surface_café.csv", tabs("""
world_timestamp|gaze_timestamp|x_norm|y_norm|on_srf|confidence
1.5|1.504|0.25|0.5|True|0.9
1.5|1.500|0.5|0.75|True|0.9
1.5|1.508|0.5|0.75|True|0.3
1.5|1.512|1.5|1.75|False|0.9
"""), "Pupil Core surface", (0.5, 0.25, NAN, NAN), "", ("café",) * 4, (1500, 1504, 1508, 1512)),
    "pupil cloud": Sample("gaze.csv", tabs("""
section id|recording id|timestamp [ns]|gaze detected in reference image|gaze position in reference image x [px]|gaze position in reference image y [px]
s1|007|1700000000001000000|true|10.5|10.75
s1|007|1700000000006000000|false||
"""), "Pupil Cloud reference image", (10.5, NAN), "007", (), (1700000000001, 1700000000006)),
    "imotions": Sample("001_007.csv", tabs("""
#INFO
#Respondent Name|007
#Respondent Age|41
#METADATA
#Channel identifier|Timestamp|ET_GazeLeftx
#DATA
Row|Timestamp|EventSource|SlideEvent|SourceStimuliName|EventSource|ET_GazeLeftx|ET_GazeLefty|ET_GazeRightx|ET_GazeRighty|EventSource|GSR
1|0.5|1|StartMedia|café|||||||
2|4.5|||café|1|10.5|10.75|-1|-1||
3|5.5|||café||||||1|3.2
4|20.5|||café|1|-1|-1|-1|-1||
"""), "iMotions", (10.5, NAN), "007", ("café",) * 2, (4.5, 20.5)),
    "gorilla": Sample("collection.csv", tabs("""
participant_id|spreadsheet_row|time_elapsed|type|screen_index|x_pred|y_pred|zone_name|zone_x|zone_y|zone_width|zone_height
007|1|0|zone|2|0|0|screen|0|0|1200|600
007|1|0|zone|2|0|0|gorilla|200|0|800|600
007|1|0|zone|2|0|0|picture|300|100|400|300
007|1|0|prediction|2|10.5|10.75||0|0|0|0
007|1|50.5|prediction|2|20.5|20.75||0|0|0|0
"""), "Gorilla", (10.5, 20.5), "007", (), (0, 50.5)),
    "gorilla 2": Sample("collection-1-2.csv", tabs("""
Participant Private ID|Trial Number|Screen Index|Elapsed|Type|Predicted Gaze X|Predicted Gaze Y|Predicted Gaze Y Normalised|Zone Name|Zone X|Zone Y|Zone W|Zone H
007|1|2|0|zone||||picture|5|6|400|300
007|1|2|0|prediction|10.5|10.75|0.9|||||
007|1|2|40|prediction|20.5|20.75|0.8|||||
"""), "Gorilla Task Builder 2", (10.5, 20.5), "007", (), (0, 40)),
    "pygaze tobii": Sample("007_TOBII_output.tsv", "display resolution: 1024x768\n" + tabs("""
TimeStamp|Event|GazePointXLeft|GazePointYLeft|ValidityLeft|GazePointX|GazePointY|PupilValidityLeft
0.5|start_trial
8.5||10.5|10.75|1|10.5|10.75|1
16.5||-1|-1|0|-1.0|-1.0|0
20.5|var picture café.png
22.5|stop_trial
24.5||20.5|20.75|1|20.5|20.75|1
"""), "PyGaze log of a Tobii", (10.5, NAN, 20.5), "007", ("café.png", "café.png", None), (8.5, 16.5, 24.5)),
    "pygaze eyetribe": Sample("007.tsv", tabs("""
timestamp|time|fix|state|rawx|rawy|avgx|avgy|psize
MSG|2024-01-02 10:00:00.000|900|var picture café.png
MSG|2024-01-02 10:00:00.000|900|start_trial
2024-01-02 10:00:00.016|916|True|7|1|2|10.5|10.75|15
2024-01-02 10:00:00.032|932|False|8|0|0|0|0|0
MSG|2024-01-02 10:00:00.032|932|stop_trial
MSG|2024-01-02 10:00:00.032|932|var picture b.png
MSG|2024-01-02 10:00:00.032|932|start_trial
2024-01-02 10:00:00.048|948|True|7|1|2|20.5|20.75|15
"""), "PyGaze log of an EyeTribe", (10.5, NAN, 20.5), "007", ("café.png", "café.png", "b.png"), (916, 932, 948)),
    "emhmm": Sample("faces.csv", tabs("""
SubjectID|TrialID|FixX|FixY|FixD
007|1|10.5|10.75|230
007|2|20.5|20.75|180
"""), "EMHMM sheet", (10.5, 20.5), "007"),
    "jspsych": Sample("p.json", json.dumps(_TRIALS, indent=1, ensure_ascii=False),
        "jsPsych WebGazer", (10.5, 20.5), "007", ("café.png",) * 2, (0, 35), False),
    "other table": Sample("mine.csv", tabs("""
subject|image|time_s|gaze_x|gaze_y
007|café.png|0.5|10.5|10.75
007|café.png|0.51|0|0
"""), "Table", (10.5, NAN), "007", ("café.png",) * 2, (500, 510)),
}
# fmt: on
