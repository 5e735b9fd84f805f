# Times a peer on a file of (row, column) edges, and prints its version and the seconds.
# Usage: Rscript samplers.R EDGES fastball ROUNDS, or Rscript samplers.R EDGES vegan SAMPLES TRADES
arguments <- commandArgs(trailingOnly = TRUE)
edges <- matrix(readBin(arguments[1], "integer", file.size(arguments[1]) / 4) + 1L, nrow = 2)
amounts <- as.integer(arguments[-(1:2)])
seconds <- function(job) system.time(job)[["elapsed"]]

if (arguments[2] == "fastball") {
  # The faster of the two sides, without the time to convert the lists.
  one_side <- function(side) {
    lists <- unname(split(edges[3 - side, ], edges[side, ]))
    trades <- amounts[1] * ceiling(length(lists) / 2)
    backbone:::fastball_cpp(lists, 0)
    seconds(backbone:::fastball_cpp(lists, trades)) - seconds(backbone:::fastball_cpp(lists, 0))
  }
  cat(format(packageVersion("backbone")), min(sapply(1:2, one_side)))
} else {
  table <- matrix(0L, max(edges[1, ]), max(edges[2, ]))
  table[t(edges)] <- 1L
  model <- function() vegan::nullmodel(table, "curveball")
  times <- replicate(5, seconds(simulate(model(), nsim = amounts[1], thin = amounts[2])))
  cat(format(packageVersion("vegan")), min(times))
}
