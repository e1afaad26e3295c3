package dev.weir.loader.edit;

import dev.weir.loader.section.InstalledFilters;
import dev.weir.loader.yaml.EnvExpander;
import dev.weir.loader.yaml.FilePosition;
import dev.weir.loader.yaml.PolicyProblemCollector;
import dev.weir.loader.yaml.YamlFile;
import dev.weir.loader.yaml.YamlTextPositions;
import dev.weir.plugin.FilterFactory;
import dev.weir.plugin.Setting;
import dev.weir.policy.SecretKeyNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the secrets that a policy's text spells out, in its values and in its comments. */
final class SecretTextLocator {
  record SecretRange(int start, int end) {}

  private static final Pattern REFERENCE = Pattern.compile("(?<!\\$)\\$\\{\\w++(?::-([^{}]*+))?}");

  /** What is under these keys is told to clients, or is keyed by the user's own names. */
  private static final Set<String> OPEN =
      Set.of("respond", "refusal", "maintenance", "response_headers", "labels", "plans", "rates");

  private static final Set<String> FIELDS = Set.of("set_headers", "headers", "query");
  private static final List<Pattern> IN_URL =
      List.of(
          Pattern.compile("://(?:[^/@:{\\s\"]*+:)?([^/\\s\"]+)@"),
          Pattern.compile("(?i)[?&;][\\w-]{0,30}(?:password|token|secret|key|pwd)=([^&\\s\"']++)"));
  private static final Pattern COMMENT = Pattern.compile("#.*");

  /** A setting that has been commented out, as against prose that goes on for more words. */
  private static final List<Pattern> IN_COMMENT =
      List.of(
          Pattern.compile(
              "(?i)(?:token|secret|password|api.?keys?|authorization)\"?\\s*+[:=]\\s*+[\"']?+"
                  + "(?!\\$\\{|\\[)((?:Bearer |Basic )?[^\\s\"',}]{1,4096}+)\\s*+(?:$|[\"',}#])"),
          Pattern.compile("api_keys\"?:\\s*+\\[([^\\]]{1,4096}+)"));

  private static final Pattern KEY_LIST = Pattern.compile("api_keys[\"']?:\\s*+(?:#|$)");
  private static final Pattern NOT_A_KEY = Pattern.compile("^\\s*+[-#]");
  private static final Pattern OLD_ITEM =
      Pattern.compile("^\\s*+#[#\\s]*+-\\s++[\"']?+([^\\s\"']++)");

  private static final Pattern LINE = Pattern.compile("\\S(?:.*\\S)?");

  private final String text;
  private final List<SecretRange> found = new ArrayList<>();

  private SecretTextLocator(String text) {
    this.text = text;
  }

  /**
   * Ordered by their start, the longest first; they may overlap. None holds a line break.
   *
   * @throws PolicyProblemCollector.Fatal if the text is not YAML
   */
  static List<SecretRange> in(String text) {
    List<YamlLeaf> leaves =
        YamlLeaf.under(
            YamlFile.parse(text, new EnvExpander(name -> ""), new PolicyProblemCollector("")));
    SecretTextLocator secrets = new SecretTextLocator(text);
    TreeMap<FilePosition, YamlTextPositions.TextSpan> spans =
        new TreeMap<>(
            Comparator.comparingInt(FilePosition::line).thenComparingInt(FilePosition::column));
    int gap = 0;
    for (YamlTextPositions.TextSpan span : YamlTextPositions.of(text)) {
      spans.put(span.place(), span);
      secrets.inComments(gap, span.start());
      gap = span.end();
    }
    secrets.inComments(gap, text.length());
    secrets.inOldKeys();
    for (YamlLeaf leaf : leaves) {
      // A value's place is that of its anchor, if it has one.
      Map.Entry<FilePosition, YamlTextPositions.TextSpan> span =
          spans.ceilingEntry(leaf.value().place());
      if (span != null && !leaf.written().isEmpty()) {
        secrets.inValue(leaf, span.getValue());
      }
    }
    secrets.found.sort(
        Comparator.comparingInt(SecretRange::start).thenComparingInt(range -> -range.end));
    return secrets.found;
  }

  private void inValue(YamlLeaf leaf, YamlTextPositions.TextSpan span) {
    if (isSecret(leaf)) {
      add(span.start(), span.end());
    } else if (IN_URL.stream().anyMatch(part -> part.matcher(leaf.written()).find())) {
      if (text.substring(span.start(), span.end()).strip().equals(leaf.written().strip())) {
        IN_URL.forEach(part -> addEach(part, span.start(), span.end()));
      } else {
        // Escapes or folded lines disguise the password.
        add(span.start(), span.end());
      }
    }
  }

  private static boolean isSecret(YamlLeaf leaf) {
    if (leaf.key(-3).equals("filters") && isSecretSetting(leaf.key(-2), leaf.key(-1))) {
      return true;
    }
    boolean named = leaf.key(0).equals("routes") || leaf.key(0).equals("groups");
    if (!leaf.key(0).equals("clients")
        && leaf.path().stream().skip(named ? 2 : 0).anyMatch(OPEN::contains)) {
      return false;
    }
    if (leaf.key(-1).equals("api_keys")) {
      return !leaf.written().toLowerCase(Locale.ROOT).startsWith("sha256:");
    }
    if (leaf.key(0).equals("tracing") && leaf.key(1).equals("headers")) {
      // Collectors take their keys under any name, such as x-honeycomb-team.
      return true;
    }
    int field = leaf.key(-1).equals("regex") ? -2 : -1;
    if (FIELDS.contains(leaf.key(field - 1)) && SecretKeyNames.namesCredential(leaf.key(field))) {
      return true;
    }
    return SecretKeyNames.NAMES.contains(leaf.key(-1)) && !leaf.key(-2).equals("to");
  }

  private static boolean isSecretSetting(String filter, String key) {
    FilterFactory factory = InstalledFilters.byName().get(filter);
    return factory == null
        ? SecretKeyNames.namesCredential(key)
        : factory.settings().stream()
            .anyMatch(each -> each.name().equals(key) && each.kind() == Setting.Kind.SECRET);
  }

  private void inComments(int start, int end) {
    Matcher comment = COMMENT.matcher(text).region(start, end);
    while (comment.find()) {
      IN_COMMENT.forEach(part -> addEach(part, comment.start(), comment.end()));
      IN_URL.forEach(part -> addEach(part, comment.start(), comment.end()));
    }
  }

  /** Items that are commented out of a list of API keys, one to a line. */
  private void inOldKeys() {
    boolean inList = false;
    for (Matcher line = LINE.matcher(text); line.find(); ) {
      if (inList) {
        addEach(OLD_ITEM, line.start(), line.end());
      }
      inList =
          KEY_LIST.matcher(line.group()).find()
              || (inList && NOT_A_KEY.matcher(line.group()).find());
    }
  }

  private void addEach(Pattern pattern, int start, int end) {
    for (Matcher match = pattern.matcher(text).region(start, end); match.find(); ) {
      add(match.start(1), match.end(1));
    }
  }

  /** Of a secret that comes from the environment, only a default is spelled out. */
  private void add(int start, int end) {
    boolean referred = false;
    for (Matcher reference = REFERENCE.matcher(text).region(start, end); reference.find(); ) {
      referred = true;
      if (reference.group(1) != null) {
        addLines(reference.start(1), reference.end(1));
      }
    }
    if (!referred) {
      addLines(start, end);
    }
  }

  private void addLines(int start, int end) {
    for (Matcher line = LINE.matcher(text).region(start, end); line.find(); ) {
      found.add(new SecretRange(line.start(), line.end()));
    }
  }
}
