package dev.weir.policy.yaml;

import java.util.List;

/** A value in a file. Single values stay text, since only their key knows what they should be. */
public sealed interface Node {
  Place place();

  /**
   * A single value.
   *
   * @param text with the environment applied
   * @param written as in the file, and so the only form that a message may show
   * @param plain whether it has no quotes
   */
  record Scalar(Place place, String text, String written, boolean plain) implements Node {
    public boolean isExpanded() {
      return !text.equals(written);
    }
  }

  record Sequence(Place place, List<Node> items) implements Node {}

  /** Keys are distinct, and merges have been applied. */
  record Mapping(Place place, List<Entry> entries) implements Node {}

  record Entry(Scalar key, Node value) {}

  /** Nothing, {@code ~} or {@code null}. */
  record Empty(Place place) implements Node {}

  /** A value whose error has been reported, so nothing more should be said about it. */
  record Broken(Place place) implements Node {}
}
