# Time R's fracdiff on Gaussian ARFIMA(0, 0.3, 0). Needs conda-forge's r-fracdiff.
# Usage: Rscript fracdiff.R n ...
# Prints CSV: n,microseconds (CPU time, best batch).

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "timing.R"))

set.seed(1)
cat("n,microseconds\n")
for (n in as.integer(commandArgs(trailingOnly = TRUE))) {
  x <- fracdiff::fracdiff.sim(n, d = 0.3)$series
  stopifnot(abs(fracdiff::fracdiff(x)$d - 0.3) < 0.1)
  cat(sprintf("%d,%.1f\n", n, best_us(function() fracdiff::fracdiff(x))))
}
