package dev.weir.loader.schema;

import dev.weir.loader.yaml.EnvExpander;
import dev.weir.loader.yaml.FilePosition;
import dev.weir.loader.yaml.PolicyProblemCollector;
import dev.weir.loader.yaml.ReferencedFiles;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.policy.EnvReferences;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** A value in the file, under its key: what is read, and where its problems are reported. */
public final class SettingValue {
  private record LoadContext(
      SectionSettingType top,
      EnvExpander expander,
      PolicyProblemCollector problems,
      AtomicLong regexSteps) {}

  private final LoadContext reading;
  private final String key;
  private final FilePosition keyPlace;
  private final YamlNode node;

  private SettingValue(LoadContext reading, String key, FilePosition keyPlace, YamlNode node) {
    this.reading = reading;
    this.key = key;
    this.keyPlace = keyPlace;
    this.node = node;
  }

  /** The whole file, which {@code top} describes. */
  public static SettingValue root(
      YamlNode node,
      SectionSettingType top,
      EnvExpander expander,
      PolicyProblemCollector problems) {
    return new SettingValue(
        new LoadContext(top, expander, problems, new AtomicLong()), "policy", node.place(), node);
  }

  public SettingValue entry(YamlNode.MappingEntry entry) {
    return new SettingValue(reading, entry.key().text(), entry.key().place(), entry.value());
  }

  /** Another value under this key, such as an item of its list. */
  public SettingValue item(YamlNode item) {
    return new SettingValue(reading, key, item.place(), item);
  }

  String key() {
    return key;
  }

  public YamlNode node() {
    return node;
  }

  /** The place of a single value; anything longer is placed at its key. */
  public FilePosition place() {
    return node instanceof YamlNode.Scalar ? node.place() : keyPlace;
  }

  /** Whether the value came from the environment, so that no part of it may be shown. */
  public boolean isExpanded() {
    return node instanceof YamlNode.Scalar scalar && scalar.isExpanded();
  }

  /** A single value as the file has it. */
  public String written() {
    return node instanceof YamlNode.Scalar scalar ? scalar.written() : key;
  }

  public String quoted() {
    return "'" + written() + "'";
  }

  /** Has {@code value}, which was made from this one, shown as this one is written. */
  public void hide(String value) {
    if (node instanceof YamlNode.Scalar scalar && scalar.isExpanded()) {
      references().hide(value, scalar.written());
    }
  }

  /** The absolute path of a file that this value names. */
  public Path file(Path path) {
    return problems()
        .namedFiles()
        .add(path, new ReferencedFiles.FileReference(place(), key, written()));
  }

  /** See {@link ReferencedFiles#readToServe}. The path is one that {@link #file} gave. */
  public String readToServe(Path file) {
    return problems().namedFiles().readToServe(file, isLocal());
  }

  /** Adds a compiled regex's size to the file's total, and gives that. */
  public long addRegexSteps(int steps) {
    return reading.regexSteps.addAndGet(steps);
  }

  /** Reports an error as {@code KEY: cause}. */
  public void error(String cause) {
    problems().error(place(), key + ": " + cause);
  }

  public void warn(String cause) {
    problems().warn(place(), key + ": " + cause);
  }

  /** Reports an error in the key itself, which the cause names. */
  public void keyError(String cause) {
    problems().error(keyPlace, cause);
  }

  public void keyWarn(String cause) {
    problems().warn(keyPlace, cause);
  }

  PolicyProblemCollector problems() {
    return reading.problems;
  }

  public EnvReferences references() {
    return reading.expander().references();
  }

  /** Whether the policy is for this machine, so that the files it names may be opened. */
  public boolean isLocal() {
    return reading.expander().isLocal();
  }

  SectionSettingType top() {
    return reading.top;
  }
}
