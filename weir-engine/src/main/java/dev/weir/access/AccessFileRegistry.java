package dev.weir.access;

import static java.util.Objects.requireNonNullElseGet;

import dev.weir.policy.AccessPolicy;
import dev.weir.policy.AccessPolicy.AccessRule;
import dev.weir.policy.Policy;
import dev.weir.reload.ReloadTransaction;
import dev.weir.token.FairWorkQueue;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that access rules name, and the threads that check passwords. They outlive a policy.
 */
public final class AccessFileRegistry {
  private static final int MAX_WAITING_PASSWORDS = 1024;

  /** Apart from the tokens' queue, which slow hashes would hold up. */
  private final FairWorkQueue passwordChecks =
      new FairWorkQueue("weir-passwords", MAX_WAITING_PASSWORDS);

  private volatile AccessCompiler current = new AccessCompiler(false);

  /**
   * Compiles the rules of one policy. Routes share the rules that they inherit, and each file is
   * read once.
   */
  public final class AccessCompiler {
    private final boolean verifiesTokens;
    private final Map<Path, AutoReloadingFile<IpSet>> networks = new HashMap<>();
    private final Map<Path, AutoReloadingFile<PasswordFile>> passwords = new HashMap<>();
    private final IdentityHashMap<AccessRule, CompiledAccessRule> rules = new IdentityHashMap<>();

    private AccessCompiler(boolean verifiesTokens) {
      this.verifiesTokens = verifiesTokens;
    }

    /**
     * Null if anyone may use the route.
     *
     * @throws AccessFileException if a file that is new to the policy cannot be used
     */
    public @Nullable CompiledAccess compile(AccessPolicy policy) {
      if (policy.isOpen()) {
        return null;
      }
      Path users = policy.auth() == null ? null : policy.auth().passwordFile();
      return new CompiledAccess(
          policy,
          verifiesTokens && policy.readsIdentity(),
          compile(policy.allow()),
          compile(policy.deny()),
          follow(users, passwords, current.passwords, PasswordFile::read),
          passwordChecks);
    }

    private CompiledAccessRule[] compile(List<AccessRule> written) {
      return written.stream()
          .map(rule -> rules.computeIfAbsent(rule, this::compile))
          .toArray(CompiledAccessRule[]::new);
    }

    private CompiledAccessRule compile(AccessRule rule) {
      return new CompiledAccessRule(
          rule, follow(rule.ipsFile(), networks, current.networks, LineListFileReader::networks));
    }
  }

  /** The files that it comes to name are followed once the reload has been committed. */
  public AccessCompiler prepare(Policy policy, ReloadTransaction reload) {
    AccessCompiler next = new AccessCompiler(policy.clients().jwt() != null);
    reload.onCommit(() -> current = next);
    return next;
  }

  /** What is wrong with the files that a policy's access rules name. */
  public static List<AccessFileException> check(Policy policy) {
    AccessCompiler compiler = new AccessFileRegistry().new AccessCompiler(false);
    Map<Path, AccessFileException> faults = new LinkedHashMap<>();
    for (AccessPolicy access : policy.accessPolicies()) {
      try {
        compiler.compile(access);
      } catch (AccessFileException e) {
        faults.putIfAbsent(e.file(), e);
      }
    }
    return List.copyOf(faults.values());
  }

  /** How many of the policy's files cannot be used as they now are. */
  public long staleFiles() {
    AccessCompiler files = current;
    return Stream.concat(files.networks.values().stream(), files.passwords.values().stream())
        .filter(AutoReloadingFile::isStale)
        .count();
  }

  /** Takes in the files that have changed. One thread calls it, about once a second. */
  public void poll(Consumer<String> warnings) {
    AccessCompiler files = current;
    files.networks.values().forEach(file -> file.poll(warnings));
    files.passwords.values().forEach(file -> file.poll(warnings));
  }

  private static <T> @Nullable AutoReloadingFile<T> follow(
      @Nullable Path file,
      Map<Path, AutoReloadingFile<T>> next,
      Map<Path, AutoReloadingFile<T>> before,
      Function<Path, T> reader) {
    return file == null
        ? null
        : next.computeIfAbsent(
            file,
            path ->
                requireNonNullElseGet(
                    before.get(path), () -> new AutoReloadingFile<>(path, reader)));
  }
}
