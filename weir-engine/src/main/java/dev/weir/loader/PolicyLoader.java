package dev.weir.loader;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.loader.edit.SecretLeakCheck;
import dev.weir.loader.edit.SecretMasker;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.section.TopLevelSection;
import dev.weir.loader.yaml.EnvExpander;
import dev.weir.loader.yaml.FilePosition;
import dev.weir.loader.yaml.PolicyProblemCollector;
import dev.weir.loader.yaml.YamlFile;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyProblem;
import dev.weir.request.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and checks a policy in YAML 1.2 or JSON. In each method {@code env} gives an environment
 * variable's value, or null if it is not set.
 */
public final class PolicyLoader {
  /** The size of the largest policy. A reader needs one byte more to have a larger one refused. */
  public static final int MAX_BYTES = 16 << 20;

  private PolicyLoader() {}

  /** Loads a file. One that cannot be read is a problem at its first line. */
  public static LoadedPolicy load(Path file, Function<String, @Nullable String> env)
      throws PolicyException {
    return load(read(file), file.toString(), env);
  }

  /** A file's text, which has not been checked as a policy. */
  public static String read(Path file) throws PolicyException {
    try (InputStream in = Files.newInputStream(file)) {
      return decode(in.readNBytes(MAX_BYTES + 1), file.toString());
    } catch (NoSuchFileException e) {
      throw failure(file.toString(), "there is no such file");
    } catch (AccessDeniedException e) {
      throw failure(file.toString(), "cannot read the file: permission denied");
    } catch (IOException e) {
      throw failure(file.toString(), "cannot read the file: " + e.getMessage());
    }
  }

  /** Loads UTF-8, or any Unicode encoding with a byte order mark. */
  public static LoadedPolicy load(
      byte[] bytes, String fileName, Function<String, @Nullable String> env)
      throws PolicyException {
    return load(decode(bytes, fileName), fileName, env);
  }

  /** The text that {@link #load(byte[], String, Function)} would load. */
  public static String decode(byte[] bytes, String fileName) throws PolicyException {
    checkSize(bytes.length, fileName);
    PolicyProblemCollector problems = new PolicyProblemCollector(fileName);
    String text = YamlFile.decode(bytes, problems);
    if (text == null) {
      throw new PolicyException(problems.errors());
    }
    return text;
  }

  /** Loads text; {@code fileName} labels the problems, and relative paths start beside it. */
  public static LoadedPolicy load(
      String text, String fileName, Function<String, @Nullable String> env) throws PolicyException {
    return load(text, fileName, new EnvExpander(env));
  }

  /** Loads text that came over the network, and so may not serve this machine's files. */
  public static LoadedPolicy loadReceived(
      String text, String name, Function<String, @Nullable String> env) throws PolicyException {
    return loadReceived(text, name, new EnvExpander(env));
  }

  private static LoadedPolicy loadReceived(String text, String name, EnvExpander expander)
      throws PolicyException {
    checkSize(text.length(), name);
    PolicyProblemCollector problems = new PolicyProblemCollector(name);
    problems.namedFiles().refuseToServe();
    return load(text, problems, expander);
  }

  /** As {@link #checkRemote}, for a policy that its gateways will {@link #loadReceived}. */
  public static List<PolicyProblem> checkPushed(String text, String fileName)
      throws PolicyException {
    loadReceived(text, fileName, EnvExpander.remote(false));
    return checkRemote(text, fileName);
  }

  /** Loads text that Weir itself wrote, with no variables. A problem in it is a bug. */
  public static LoadedPolicy loadOwn(String text) {
    try {
      return load(text, "Weir's own policy", name -> null);
    } catch (PolicyException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Checks a policy that other machines will serve, and reads no variable and no file. What depends
   * on one goes unchecked. A bad default is only a warning, since those machines may not need it.
   *
   * @return the warnings
   */
  public static List<PolicyProblem> checkRemote(String text, String fileName)
      throws PolicyException {
    List<PolicyProblem> warnings = load(text, fileName, EnvExpander.remote(false)).warnings();
    try {
      return load(text, fileName, EnvExpander.remote(true)).warnings();
    } catch (PolicyException withDefaults) {
      return Stream.concat(withDefaults.problems().stream(), warnings.stream()).toList();
    }
  }

  private static LoadedPolicy load(String text, String fileName, EnvExpander expander)
      throws PolicyException {
    checkSize(text.length(), fileName);
    return load(text, new PolicyProblemCollector(fileName), expander);
  }

  /** Loads text from someone who has seen only a masked policy, and may learn no more by it. */
  public static LoadedPolicy loadEdit(
      String edited, SecretLeakCheck guard, String fileName, Function<String, @Nullable String> env)
      throws PolicyException {
    checkSize(edited.length(), fileName);
    PolicyProblemCollector problems = new PolicyProblemCollector(fileName);
    String text;
    try {
      text = guard.admit(edited, problems);
    } catch (PolicyProblemCollector.FatalProblemException e) {
      throw new PolicyException(problems.errors());
    }
    if (problems.hasErrors()) {
      throw new PolicyException(problems.errors());
    }
    return load(text, problems, new EnvExpander(env));
  }

  private static LoadedPolicy load(
      String text, PolicyProblemCollector problems, EnvExpander expander) throws PolicyException {
    try {
      SecretMasker.refuseIn(text, problems);
      YamlNode root = YamlFile.parse(text, expander, problems);
      SettingValue whole = SettingValue.root(root, TopLevelSection.SECTION, expander, problems);
      Policy policy = TopLevelSection.policy(whole, Sha256.hex(text.getBytes(UTF_8)));
      if (!problems.hasErrors()) {
        return new LoadedPolicy(text, policy, problems);
      }
    } catch (PolicyProblemCollector.FatalProblemException e) {
      throw new PolicyException(problems.errors());
    }
    throw new PolicyException(problems.errors());
  }

  private static void checkSize(int size, String fileName) throws PolicyException {
    if (size > MAX_BYTES) {
      throw failure(fileName, "a policy may be at most " + (MAX_BYTES >> 20) + "MB");
    }
  }

  private static PolicyException failure(String fileName, String cause) {
    PolicyProblemCollector problems = new PolicyProblemCollector(fileName);
    problems.error(FilePosition.START, cause);
    return new PolicyException(problems.errors());
  }
}
