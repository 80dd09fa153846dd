# One job of q_matrix.py: prints the median seconds and the log-likelihood.
# Usage: Rscript q_matrix.R fit|bare|tables|mirt answers.csv q.csv repeats
arguments <- commandArgs(trailingOnly = TRUE)
job <- arguments[1]
answers <- read.csv(arguments[2])
q <- as.matrix(read.csv(arguments[3], row.names = 1))
repeats <- as.integer(arguments[4])
package <- if (job == "mirt") "mirt" else "lavaan"
if (!suppressMessages(require(package, character.only = TRUE, quietly = TRUE))) quit(status = 3)

syntax <- paste(
  sapply(colnames(q), function(skill) {
    paste(skill, "=~", paste(rownames(q)[q[, skill] == 1], collapse = " + "))
  }),
  collapse = "\n"
)
gaps <- if (anyNA(answers)) "ml" else "listwise"
confirm <- function(...) cfa(syntax, answers, std.lv = TRUE, meanstructure = TRUE, missing = gaps, ...)

run <- switch(job,
  fit = function() as.numeric(logLik(confirm())),
  bare = function() as.numeric(logLik(confirm(se = "none", test = "none", baseline = FALSE))),
  tables = function() {
    fit <- confirm()
    modindices(fit, op = "=~")
    fitMeasures(fit, c("logl", "chisq", "cfi", "tli", "rmsea", "srmr"))[["logl"]]
  },
  mirt = function() {
    set.seed(1)
    correlated <- matrix(TRUE, ncol(q), ncol(q))
    diag(correlated) <- FALSE
    # MH-RM is mirt's quickest method on three correlated skills.
    fit <- mirt(answers, mirt.model(q, COV = correlated), "2PL", method = "MHRM", verbose = FALSE)
    extract.mirt(fit, "logLik")
  }
)

# R compiles a function during its first two calls.
if (repeats > 1) for (warm_up in 1:2) run()
seconds <- numeric(repeats)
for (attempt in seq_len(repeats)) {
  start <- Sys.time()
  value <- run()
  seconds[attempt] <- as.numeric(Sys.time() - start, units = "secs")
}
cat(sprintf("\n%.6f %.4f\n", median(seconds), value))
