# Time R kernel-density packages on one full re-estimate of a window.
# Needs conda-forge's r-kernsmooth and r-ks.
# Usage: OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 Rscript kde.R [n ...]
# Prints CSV: peer,task,n,grid,microseconds (CPU time, best batch).
# Bandwidths are passed in, so bandwidth selection is not timed.
# Tasks: kde1d = density of x; kde2d = joint density of (x[t], x[t+1] - x[t]).

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "timing.R"))

report <- function(peer, task, n, grid, call) {
  cat(sprintf("%s,%s,%d,%s,%.1f\n", peer, task, as.integer(n), grid, best_us(call)))
}

sizes <- as.numeric(commandArgs(trailingOnly = TRUE))
if (length(sizes) == 0) sizes <- 10^(3:6)
set.seed(1)
cat("peer,task,n,grid,microseconds\n")
for (n in sizes) {
  path <- as.numeric(stats::filter(rnorm(n + 101), 0.9, "recursive"))[-(1:100)]  # AR(1)
  x <- path[-(n + 1)] / sd(path)
  step <- diff(path) / sd(diff(path))
  pairs <- cbind(x, step)
  h1 <- 1.06 * n^(-1 / 5)
  h2 <- 1.06 * n^(-1 / 6)
  report("KernSmooth::bkde", "kde1d", n, 512,
         function() KernSmooth::bkde(x, bandwidth = h1, gridsize = 512L))
  report("stats::density", "kde1d", n, 512, function() stats::density(x, bw = h1, n = 512))
  report("ks::kde", "kde1d", n, 512,
         function() ks::kde(x, h = h1, gridsize = 512, binned = TRUE, compute.cont = FALSE))
  report("KernSmooth::bkde2D", "kde2d", n, "64x64",
         function() suppressWarnings(KernSmooth::bkde2D(pairs, c(h2, h2), c(64L, 64L))))
  report("ks::kde", "kde2d", n, "64x64",
         function() ks::kde(pairs, H = diag(h2^2, 2), gridsize = c(64L, 64L), bgridsize = c(64L, 64L),
                            binned = TRUE, compute.cont = FALSE))
}
