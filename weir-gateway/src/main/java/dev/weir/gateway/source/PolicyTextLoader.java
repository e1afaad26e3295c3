package dev.weir.gateway.source;

import dev.weir.gateway.tls.CertificateCheck;
import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.loader.edit.SecretLeakCheck;
import dev.weir.loader.edit.SecretMasker;
import dev.weir.policy.PolicyProblem;
import dev.weir.time.Clock;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Loads and checks a source's texts, and keeps the environment out of what is said about them. */
final class PolicyTextLoader {
  private final String name;
  private final boolean isShared;
  private final Function<String, @Nullable String> env;
  private final Clock clock;
  private final Map<String, String> valuesRead = new ConcurrentHashMap<>();

  PolicyTextLoader(PolicySource source, Function<String, @Nullable String> env, Clock clock) {
    this.name = source.name();
    this.isShared = source.isShared();
    this.env = env;
    this.clock = clock;
  }

  /** Loads what the source holds, which may refer to anything. A shared one may not serve files. */
  LoadedPolicy stored(PolicyContent held) throws PolicyRejectedException {
    if (held.fault() != null) {
      throw new PolicyRejectedException(held.fault());
    }
    try {
      return withCertificates(
          isShared
              ? PolicyLoader.loadReceived(held.text(), name, this::variable)
              : PolicyLoader.load(held.text(), name, this::variable));
    } catch (PolicyException e) {
      throw new PolicyRejectedException(e.problems());
    }
  }

  /** Loads a text from the admin port, where the {@code current} one was shown with these masks. */
  LoadedPolicy edited(String text, String current, SecretMasker masks)
      throws PolicyRejectedException {
    try {
      SecretLeakCheck guard = new SecretLeakCheck(current, masks, env);
      return withCertificates(PolicyLoader.loadEdit(text, guard, name, this::variable));
    } catch (PolicyException e) {
      throw new PolicyRejectedException(e.problems());
    }
  }

  /** Why a policy did not apply. Such a message can quote an address or a path from a variable. */
  PolicyRejectedException notApplied(IOException e) {
    String message = String.valueOf(e.getMessage());
    List<Map.Entry<String, String>> longestFirst = new ArrayList<>(valuesRead.entrySet());
    longestFirst.sort(Comparator.comparingInt(variable -> -variable.getValue().length()));
    for (Map.Entry<String, String> variable : longestFirst) {
      message =
          message.replaceAll(
              "(?i)(?<![\\w.])" + Pattern.quote(variable.getValue()) + "(?!\\w)",
              Matcher.quoteReplacement("${" + variable.getKey() + "}"));
    }
    return new PolicyRejectedException(message);
  }

  private LoadedPolicy withCertificates(LoadedPolicy loaded) throws PolicyRejectedException {
    // The gateway logs the warnings itself, as it does for each later certificate.
    Instant now = Instant.ofEpochMilli(clock.epochMillisAt(clock.nanos()));
    List<PolicyProblem> errors = CertificateCheck.of(loaded, now).errors();
    if (!errors.isEmpty()) {
      throw new PolicyRejectedException(errors);
    }
    return loaded;
  }

  private @Nullable String variable(String variable) {
    String value = env.apply(variable);
    if (value != null && !value.isBlank()) {
      valuesRead.put(variable, value.strip());
    }
    return value;
  }
}
