"""Made-up studies for mixed models, and lme4's answers for them."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

_R = """
suppressMessages({library(lmerTest); library(jsonlite)})
jobs <- fromJSON("jobs.json", simplifyVector = FALSE)
answers <- lapply(jobs, function(job) {
  d <- read.csv(job$file, stringsAsFactors = TRUE)
  linear <- job$family == "gaussian"
  fit <- function() {
    if (!job$careful) return(if (linear) lmer(job$formula, d) else glmer(job$formula, d, binomial))
    fine <- list(rhoend = 1e-9, maxfun = 1e6)
    if (linear) lmer(job$formula, d, control = lmerControl("bobyqa", optCtrl = fine))
    else glmer(job$formula, d, binomial, control = glmerControl("bobyqa", tolPwrss = 1e-12))
  }
  times <- numeric(job$runs)
  for (run in seq_len(job$runs))
    times[run] <- system.time({m <- fit(); found <- coef(summary(m))})[["elapsed"]]
  tests <- if (linear) anova(m)
  list(
    terms = I(rownames(found)), estimate = I(found[, 1]), se = I(found[, 2]),
    df = if (linear) I(found[, "df"]), deviance = -2 * c(logLik(m)), seconds = median(times),
    tested = I(as.character(rownames(tests))), F = I(as.numeric(tests[["F value"]])),
    denominator_df = I(as.numeric(tests$DenDF)), singular = isSingular(m, 1e-3)
  )
})
cat(toJSON(answers, auto_unbox = TRUE, digits = NA))
"""


def trials(people=24, images=12, missing=0.0, seed=0, slopes=0.5, binary=False, repeats=1):
    """`a` and `b` describe the images, `group` the people, and `shown` is counterbalanced."""
    rng = np.random.default_rng([seed, people, images])
    person, image, _ = np.indices((people, images, repeats)).reshape(3, -1)
    a, b, shown, group = image % 3, image // 3 % 2, (person + image) % 2, person % 5 < 2
    x, age = rng.normal(size=len(a)), rng.normal(40, 10, people)[person]
    by_person = rng.normal(size=(5, people)) + 0.4 * rng.normal(size=people)
    by_image = rng.normal(size=(2, images))
    y = 0.3 * a + 0.2 * b - 0.3 * (a == 1) * b + 0.3 * shown + 0.2 * x + 0.4 * group - age / 100
    y += 0.8 * by_person[0, person] + 0.5 * by_image[0, image]
    y += slopes * (by_person[1:, person] * [a == 1, a == 2, shown, x]).sum(axis=0)
    y += slopes * by_image[1, image] * shown
    noise = rng.logistic(size=len(y)) if binary else rng.normal(size=len(y))
    table = pd.DataFrame(
        {
            "y": (y + noise > 0.3).astype(int) if binary else 900 + 400 * (y + noise),
            "participant": np.char.add("P", person.astype(str)),
            "stimulus": np.char.add("S", image.astype(str)),
            "site": np.char.add("L", (person % 7).astype(str)),
            "a": np.array(["Lung", "Mouth", "Text"])[a],
            "b": np.array(["Bowl", "Stem"])[b],
            "shown": np.array(["no", "yes"])[shown],
            "group": np.where(group, "smoker", "other"),
            "dose": a - 1,
            "x": x.round(6),
            "age": age.round(1),
        }
    )
    return table[rng.random(len(table)) >= missing].reset_index(drop=True)


def lme4(models, careful=True, runs=1):
    """For each (formula, table, family). `careful` tightens lme4's tolerances, whose defaults can
    stop short of the optimum."""
    with tempfile.TemporaryDirectory() as folder:
        jobs = []
        for place, (formula, table, family) in enumerate(models):
            table.to_csv(Path(folder, f"{place}.csv"), index=False)
            job = {"formula": formula, "file": f"{place}.csv", "family": family}
            jobs.append(job | {"careful": careful, "runs": runs})
        Path(folder, "jobs.json").write_text(json.dumps(jobs))
        return json.loads(run_r(_R, folder))


def run_r(script, folder):
    Path(folder, "script.R").write_text(script, "utf-8")
    utf8 = os.environ | {"LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        ["Rscript", "script.R"], cwd=folder, env=utf8, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


CROSSED = "(1 | participant) + (1 | stimulus)"
SLOPES = "(1 + a | participant) + (1 | stimulus)"
BOTH_SLOPES = "(1 + shown | participant) + (1 + shown | stimulus)"
CELLS = "(1 | participant) + (1 | participant:a) + (1 | participant:b) + (1 | participant:a:b)"
LINEAR = [
    ("y ~ a + (1 | participant)", {}),
    (f"y ~ a * b + {CROSSED}", {}),
    (f"y ~ a * b + {CROSSED}", {"missing": 0.3}),
    (f"y ~ a * b + {SLOPES}", {"people": 40, "images": 18}),
    (f"y ~ a * b + {SLOPES}", {"people": 40, "images": 18, "missing": 0.25, "seed": 1}),
    (f"y ~ a * b + {SLOPES}", {"people": 10, "slopes": 0, "missing": 0.1}),
    (f"y ~ shown + {BOTH_SLOPES}", {"images": 20}),
    (f"y ~ shown * group + {BOTH_SLOPES}", {"images": 20, "missing": 0.4}),
    (f"y ~ shown + {BOTH_SLOPES}", {"people": 8, "images": 90, "missing": 0.1}),
    (f"y ~ group * a * b + {CROSSED}", {"missing": 0.15, "images": 24}),
    (f"y ~ age * a + x + {CROSSED}", {"missing": 0.1}),
    ("y ~ x + age + (1 + x | participant) + (1 | stimulus)", {"missing": 0.2}),
    ("y ~ dose * x + (1 + dose + x || participant) + (1 | stimulus)", {"missing": 0.2}),
    (f"y ~ a * b + {CELLS}", {"images": 24, "missing": 0.2}),
    ("y ~ a + (1 + a + shown | participant) + (1 | stimulus)", {"images": 30, "missing": 0.1}),
    ("y ~ group + (1 | site / participant) + (1 | stimulus)", {"people": 35, "missing": 0.3}),
    ("y ~ a + (0 + a | participant) + (1 | participant:stimulus)", {"repeats": 2, "missing": 0.3}),
    (f"y ~ a + a:x + {CROSSED}", {"missing": 0.1}),
    (f"y ~ group + {CROSSED}", {"people": 6, "images": 4, "missing": 0.1}),
    (f"y ~ 1 + {CROSSED}", {"missing": 0.6}),
]
LOGISTIC = [
    ("y ~ a + (1 | participant)", {}),
    (f"y ~ a * b + {CROSSED}", {"missing": 0.2, "images": 24}),
    (f"y ~ a + {SLOPES}", {"people": 30, "images": 24, "missing": 0.1, "slopes": 1}),
    (f"y ~ shown + {BOTH_SLOPES}", {"images": 24, "missing": 0.1, "slopes": 1}),
    ("y ~ x * group + (1 + x | participant) + (1 | stimulus)", {"missing": 0.1, "slopes": 0.8}),
    (f"y ~ a + {CROSSED} + (1 | participant:a)", {"slopes": 0, "missing": 0.2}),
]


def all_models():
    return [
        (formula, trials(**options, binary=family == "binomial"), family)
        for family, designs in [("gaussian", LINEAR), ("binomial", LOGISTIC)]
        for formula, options in designs
    ]


def gaps(model, answer):
    """The largest disagreements, as shares: of a standard error for estimates."""
    own = model.coefficients.loc[answer["terms"]]
    found = {
        "estimate": np.abs((own.estimate - answer["estimate"]) / own.se).max(),
        "se": np.abs(own.se / answer["se"] - 1).max(),
    }
    if model.family == "gaussian":
        found["df"] = np.abs(own.df / answer["df"] - 1).max()
        tests = model.tests.loc[answer["tested"]]
        for name in "F", "denominator_df":
            found[name] = np.abs(tests[name].to_numpy() / answer[name] - 1).max(initial=0)
    return found
