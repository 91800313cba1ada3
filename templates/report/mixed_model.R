# Mixed-effects logistic regression of {{ "the choice of basic-level matches" if model.is_main else "the choices" }}, written by blick {{ version }}.
{% if simulated %}
# SIMULATED DATA: these answers were made by a program.
{% endif %}
#
#   Rscript mixed_model.R        # once before: install.packages("lme4")
#
# The data are those that the report analysed, after its exclusions. A row counts the objects of
# one match level that were offered and chosen on one trial. `kind` is the kind of examples.
{% for name, column in model.renamed.items() %}
# {{ name }} is the column {{ column }}.
{% endfor %}

library(lme4)

# Under Rscript, work beside this file. In RStudio, first make its folder the working directory.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
if (length(script) == 1) setwd(dirname(gsub("~+~", " ", script, fixed = TRUE)))

answers <- read.csv("tables/mixed_model_data.csv", colClasses = "character", na.strings = "", encoding = "UTF-8")
answers$participant <- factor(answers$participant)
answers$chosen <- as.integer(answers$chosen)
answers$offered <- as.integer(answers$offered)
{% if model.factors %}

# With sum coding, each effect is an average over the other factors. A coefficient is its level's
# distance from that average, in log odds: with two levels, half of the difference between them.
for (name in c("{{ model.factors | join('", "') }}")) {
  answers[[name]] <- factor(answers[[name]])
  coding <- contr.sum(levels(answers[[name]]))
  colnames(coding) <- paste0("=", head(levels(answers[[name]]), -1))
  contrasts(answers[[name]]) <- coding
}
{% endif %}
{% for name in model.covariates %}
answers${{ name }} <- as.numeric(scale(as.numeric(answers${{ name }})))  # in standard deviations
{% endfor %}

# The effect of whatever varies within participants may differ between them. If lme4 reports a
# singular fit, some variance is estimated as zero: drop that term, and see that the result holds.
model <- glmer(
  {{ model.formula }},
  data = answers, family = binomial,{{ " nAGQ = 25," if model.one_row_each }}
  control = glmerControl(optimizer = "bobyqa", optCtrl = list(maxfun = 1e5))
)
print(summary(model), correlation = FALSE)
{% if model.one_row_each %}

# Each participant has one row here. If most chose all of its objects or none, the variance between
# participants is huge and badly determined, and so are the effects above. This model asks only
# about the average rate, allows for such answers, and is then the one to report.
print(summary(glm({{ model.fixed }}, data = answers, family = quasibinomial)))
{% endif %}

effects <- coef(summary(model))
margin <- qnorm(0.975) * effects[, 2]
write.csv(
  data.frame(
    term = rownames(effects), log_odds = effects[, 1], low = effects[, 1] - margin,
    high = effects[, 1] + margin, z = effects[, 3], p = effects[, 4]{{ ", simulated = 1" if simulated }}
  ),
  "mixed_model_effects.csv", row.names = FALSE
)
