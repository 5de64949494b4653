# The CPU time of one call in microseconds, from the best of a few batches.

cpu <- function() sum(proc.time()[c("user.self", "sys.self")])

best_us <- function(call, batch_s = 0.1, batches = 3) {
  call()  # warm up
  best <- Inf
  for (b in seq_len(batches)) {
    start <- cpu()
    calls <- 0
    while ((used <- cpu() - start) < batch_s) {
      call()
      calls <- calls + 1
    }
    best <- min(best, used / calls)
  }
  best * 1e6
}
