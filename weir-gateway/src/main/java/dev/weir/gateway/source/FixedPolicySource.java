package dev.weir.gateway.source;

import dev.weir.time.Clock;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A policy that cannot be read again or written: one made from options, or read from a pipe. */
public final class FixedPolicySource implements PolicySource {
  private final String name;
  private final SavedPolicy only;

  public FixedPolicySource(String name, String text, Clock clock) {
    this.name = name;
    only = new SavedPolicy(PolicyVersion.of(1, text, clock), text);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean writable() {
    return false;
  }

  @Override
  public PolicyContent held() {
    return PolicyContent.of(only.text(), only.version());
  }

  @Override
  public void watch(Runnable changed) {}

  @Override
  public PolicyVersion serving(PolicyContent held) {
    return only.version();
  }

  @Override
  public List<PolicyVersion> versions() {
    return List.of(only.version());
  }

  @Override
  public @Nullable SavedPolicy version(long number) {
    return number == 1 ? only : null;
  }

  @Override
  public RevertibleWrite store(PolicyContent next, @Nullable PolicyContent base)
      throws IOException {
    throw new IOException(name + " cannot be written");
  }

  @Override
  public void close() {}
}
