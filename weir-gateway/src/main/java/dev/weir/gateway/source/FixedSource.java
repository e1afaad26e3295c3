package dev.weir.gateway.source;

import dev.weir.time.Clock;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A policy that cannot be read again or written: one made from options, or read from a pipe. */
public final class FixedSource implements PolicySource {
  private final String name;
  private final SavedPolicy only;

  public FixedSource(String name, String text, Clock clock) {
    this.name = name;
    only = new SavedPolicy(Version.of(1, text, clock), text);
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
  public Held held() {
    return Held.of(only.text(), only.version());
  }

  @Override
  public void watch(Runnable changed) {}

  @Override
  public Version serving(Held held) {
    return only.version();
  }

  @Override
  public List<Version> versions() {
    return List.of(only.version());
  }

  @Override
  public @Nullable SavedPolicy version(long number) {
    return number == 1 ? only : null;
  }

  @Override
  public Change store(Held next, @Nullable Held base) throws IOException {
    throw new IOException(name + " cannot be written");
  }

  @Override
  public void close() {}
}
