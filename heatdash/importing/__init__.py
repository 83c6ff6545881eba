"""From a tracker's exports to a stored study, in three steps.

`inputs.read_inputs` reads the files, which is slow. `review.Review` applies the user's answers, the
`ImportSettings`, and says what is understood and what is still open; it is quick enough to run on
every answer. `assembly.commit` moves the gaze onto the images and stores the study.
"""
