package dev.weir.loader.yaml;

import java.util.List;

/** A value in a file. Single values stay text, since only their key knows what they should be. */
public sealed interface YamlNode {
  FilePosition place();

  /**
   * A single value.
   *
   * @param text with the environment applied
   * @param written as in the file, and so the only form that a message may show
   * @param plain whether it has no quotes
   */
  record Scalar(FilePosition place, String text, String written, boolean plain)
      implements YamlNode {
    public boolean isExpanded() {
      return !text.equals(written);
    }
  }

  record Sequence(FilePosition place, List<YamlNode> items) implements YamlNode {}

  /** Keys are distinct, and merges have been applied. */
  record Mapping(FilePosition place, List<MappingEntry> entries) implements YamlNode {}

  record MappingEntry(Scalar key, YamlNode value) {}

  /** Nothing, {@code ~} or {@code null}. */
  record Empty(FilePosition place) implements YamlNode {}

  /** A value whose error has been reported, so nothing more should be said about it. */
  record Broken(FilePosition place) implements YamlNode {}
}
