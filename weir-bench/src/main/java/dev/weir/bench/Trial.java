package dev.weir.bench;

import java.io.IOException;
import java.util.List;

/** A way to measure, which gives the lines of a Markdown table. */
interface Trial {
  List<String> columns();

  /** Measures one comparison, and gives the cells of each line. */
  List<List<String>> measure(BenchEnvironment lab, List<BenchEntry> entries)
      throws IOException, InterruptedException;
}
