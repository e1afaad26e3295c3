package dev.weir.loader.edit;

import dev.weir.loader.yaml.EnvExpander;
import dev.weir.loader.yaml.FilePosition;
import dev.weir.loader.yaml.PolicyProblemCollector;
import dev.weir.loader.yaml.YamlFile;
import dev.weir.loader.yaml.YamlNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps whoever edits a policy from learning what the gateway's environment, its disk or the
 * policy's masks hold. A guarded value, which is one with a reference or a mask, must stand as the
 * current policy has it and go nowhere new. The edited text is checked without the environment, so
 * no result depends on it.
 */
public final class SecretLeakCheck {
  /** These tell nothing more under one route, upstream or limit than under another. */
  private static final Pattern SHARED =
      Pattern.compile(
          "(routes|groups)/\\*/to|upstreams/\\*/(servers(/url)?|tls/ca)"
              + "|((routes|groups)/\\*/)?limits/\\*/(rate|burst|in_flight)");

  /** With these the database's driver reads or writes files, or loads classes. */
  private static final Pattern DRIVER_FILES =
      Pattern.compile("(?i)[?&][^=&]*(ssl\\w*(key|cert)|file|factory|class|callback|service|%)");

  private static final String AT_SOURCE = "; make this change in the file, or with a push";

  private static final String NEW_FILE = "name a new file";

  private record ReferenceUse(List<String> path, String written) {}

  private final SecretMasker masks;
  private final SecretMasker.MaskedText current;
  private final Map<String, String> meanings = new HashMap<>();
  private final Map<ReferenceUse, Set<String>> uses = new HashMap<>();

  /** {@code text} is the current policy, which has loaded with this environment. */
  public SecretLeakCheck(String text, SecretMasker masks, Function<String, @Nullable String> env) {
    this.masks = masks;
    current = masks.mask(text);
    YamlNode root =
        YamlFile.parse(current.text, new EnvExpander(env), new PolicyProblemCollector(""));
    List<YamlLeaf> leaves = YamlLeaf.under(root);
    leaves.forEach(leaf -> meanings.put(leaf.written(), leaf.value().text()));
    SecretDestinations destinations = new SecretDestinations(root, this::meaning);
    for (YamlLeaf leaf : leaves) {
      Set<String> reached = uses.computeIfAbsent(use(leaf), use -> new HashSet<>());
      if (isGuarded(leaf)) {
        reached.addAll(destinations.of(leaf).keySet());
      }
    }
  }

  /**
   * Gives the edited text with its secrets back, which may be loaded only if there is no error.
   * From then on {@code problems} refuses a file that the current policy does not name there.
   *
   * @throws PolicyProblemCollector.Fatal if the text is not YAML
   */
  public String admit(String edited, PolicyProblemCollector problems) {
    YamlNode root = YamlFile.parse(edited, new EnvExpander(name -> ""), problems);
    SecretDestinations destinations = new SecretDestinations(root, this::meaning);
    for (YamlLeaf leaf : YamlLeaf.under(root)) {
      Set<String> reached = uses.get(use(leaf));
      if (reached == null) {
        checkNew(leaf, problems);
      } else if (isGuarded(leaf)) {
        destinations.of(leaf).entrySet().stream()
            .filter(destination -> !reached.contains(destination.getKey()))
            .findFirst()
            .ifPresent(to -> problems.error(to.getValue().place(), redirected(leaf)));
      }
    }
    if (!problems.hasErrors()) {
      masks.checkHiddenAgain(edited, current, problems);
    }
    String text = current.reveal(edited);
    if (!problems.hasErrors()) {
      problems.namedFiles().refuseAt(newValues(root, text, problems), cannot(NEW_FILE));
    }
    return text;
  }

  private void checkNew(YamlLeaf leaf, PolicyProblemCollector problems) {
    String what = null;
    if (leaf.written().replace("$${", "").contains("${")) {
      what = "add, move or alter a reference to the environment";
    } else if (current.hasMaskIn(leaf.written())) {
      what = "move or alter a value with a masked secret";
    } else if (leaf.name().equals("clients.sql.url")
        && DRIVER_FILES.matcher(leaf.written()).find()) {
      what = NEW_FILE;
    }
    if (what != null) {
      problems.error(leaf.value().place(), leaf.key(-1) + ": " + cannot(what));
    }
  }

  private static String cannot(String what) {
    return "the admin port cannot " + what + AT_SOURCE;
  }

  private static String redirected(YamlLeaf leaf) {
    return "this changes where " + leaf.name() + " is sent, which may be a secret" + AT_SOURCE;
  }

  /** A secret is not as long as its mask, so places are taken from the text that is loaded. */
  private Set<FilePosition> newValues(
      YamlNode edited, String text, PolicyProblemCollector problems) {
    List<YamlLeaf> masked = YamlLeaf.under(edited);
    List<YamlLeaf> loaded =
        YamlLeaf.under(YamlFile.parse(text, new EnvExpander(name -> ""), problems));
    Set<FilePosition> places = new HashSet<>();
    for (int i = 0; i < loaded.size(); i++) {
      if (masked.size() != loaded.size() || !uses.containsKey(use(masked.get(i)))) {
        places.add(loaded.get(i).value().place());
      }
    }
    return places;
  }

  private boolean isGuarded(YamlLeaf leaf) {
    return leaf.written().contains("${") || current.hasMaskIn(leaf.written());
  }

  private String meaning(String written) {
    return meanings.getOrDefault(written, written);
  }

  private ReferenceUse use(YamlLeaf leaf) {
    List<String> shape = new ArrayList<>(leaf.path());
    for (int i = 1; i < shape.size(); i++) {
      if (Set.of("routes", "groups", "upstreams", "limits").contains(shape.get(i - 1))) {
        shape.set(i, "*");
      }
    }
    if (!SHARED.matcher(String.join("/", shape)).matches()) {
      return new ReferenceUse(leaf.path(), leaf.written());
    }
    boolean rate = shape.contains("limits") && !current.hasMaskIn(leaf.written());
    return new ReferenceUse(
        shape, rate ? leaf.written().replaceAll(":-[^{}]*+}", "}") : leaf.written());
  }
}
