package dev.weir.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.time.Clock;
import dev.weir.time.FakeClock;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A policy at work in this process.
 *
 * <pre>{@code
 * Weir weir = Weir.load(Path.of("weir.yaml"));
 * Guard prices = weir.guard("prices");
 * String price = prices.call(() -> fetch(item), cause -> "unknown");
 * }</pre>
 *
 * <p>A change of the file applies within two seconds, and counts and breakers carry on by name. A
 * file that is rewritten in place and loses limits or routes waits 15 seconds. A bad change is
 * logged, and the last good policy stays. If the policy has a {@code store}, its limits are shared
 * through Redis, which needs {@code weir-redis}. Weir logs to the {@link System.Logger} {@code
 * dev.weir}.
 */
public interface Weir extends AutoCloseable {
  /**
   * Loads a file, and follows its changes.
   *
   * @throws BadPolicyException if it cannot be read or has errors
   */
  static Weir load(Path file) {
    return builder().load(file);
  }

  /** Settings that start as those of {@link #load}. */
  static Builder builder() {
    return new Builder();
  }

  /**
   * The guard of the route with this name. From now on, a policy that would break it is bad.
   *
   * @throws IllegalArgumentException if there is no such route, or one of its limits needs what a
   *     call lacks, such as an address or a header
   */
  Guard guard(String route);

  /**
   * Reads the file now, without waiting for a change to be noticed. For a text it does nothing.
   *
   * @throws BadPolicyException if the last good policy stays
   */
  void reload();

  /**
   * Stops following the file, saves to {@code state_dir}, and leaves Redis: shared limits then
   * follow {@code on_failure}.
   */
  @Override
  void close();

  /** How a policy is loaded. */
  final class Builder {
    private Clock clock = Clock.system();
    private Function<String, @Nullable String> environment = System::getenv;

    private Builder() {}

    /** The time for limits, waits and breakers, such as a {@link FakeClock}. */
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /** What the policy's references to variables read, in place of the environment. */
    public Builder environment(Function<String, @Nullable String> environment) {
      this.environment = requireNonNull(environment, "environment");
      return this;
    }

    /** As {@link Weir#load}. */
    public Weir load(Path file) {
      return new EmbeddedWeir(clock, environment, null).follow(file);
    }

    /**
     * Loads a policy that never changes.
     *
     * @throws BadPolicyException if it has errors
     */
    public Weir parse(String text) {
      return new EmbeddedWeir(clock, environment, null).loadFixed(text.getBytes(UTF_8), "policy");
    }
  }
}
