"""Linear and logistic mixed models, as lme4 and lmerTest define them."""
