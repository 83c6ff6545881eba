"""From a tracker's exports to a stored study, in three steps.

`delivery.receive` reads the files, which is slow. `review.Review` applies the user's answers, a
`plan.Plan`, and says what is understood and what is still open; it is quick enough to run on every
answer. `assembly.commit` moves the gaze onto the images and stores the study.
"""
