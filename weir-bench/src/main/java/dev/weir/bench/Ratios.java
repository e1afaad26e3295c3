package dev.weir.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The entries of one comparison, and what each of them measured. */
record Ratios<T>(List<BenchEntry> entries, List<RoundSamples<T>> samples) {
  /** A peer's figure over that of the entry at this index, or a dash if the peer did not run. */
  String against(Contender peer, int index, ToDoubleFunction<T> figure) {
    return IntStream.range(0, entries.size())
        .filter(i -> entries.get(i).contender().equals(peer))
        .mapToDouble(i -> samples.get(i).median(figure) / samples.get(index).median(figure))
        .mapToObj(ratio -> "%.2f×".formatted(ratio))
        .findFirst()
        .orElse("-");
  }
}
