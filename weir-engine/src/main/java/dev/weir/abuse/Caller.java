package dev.weir.abuse;

import dev.weir.caller.Client;
import dev.weir.request.Address;
import dev.weir.request.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * Whom a flag is about: a client, or else an address as {@code per: ip} counts it. Its text is one
 * short line that holds no secret, and {@link #parse} reads it back.
 */
public record Caller(@Nullable String client, @Nullable Address address)
    implements Comparable<Caller> {
  private static final String CLIENT = "client:";
  private static final String NETWORK = "/64";
  private static final int LONGEST_NAME = 128;

  /** Null for a client with no name. */
  public static @Nullable Caller of(Client client) {
    String name = client.shownName();
    return name == null ? null : named(name);
  }

  public static Caller of(Address address) {
    return new Caller(null, address.caller());
  }

  /**
   * Reads a caller as it is shown, or any address.
   *
   * @throws IllegalArgumentException with a cause to show to the user
   */
  public static Caller parse(String text) {
    if (text.startsWith(CLIENT) && text.length() > CLIENT.length()) {
      return named(text.substring(CLIENT.length()));
    }
    String bare = text.strip();
    int end = bare.length() - (bare.endsWith(NETWORK) ? NETWORK.length() : 0);
    Address address = Address.tryParse(bare, 0, end);
    if (address == null) {
      throw new IllegalArgumentException(
          "a caller is an address, such as 192.0.2.7, or a client, such as client:acme");
    }
    return of(address);
  }

  private static Caller named(String name) {
    boolean fit = name.length() <= LONGEST_NAME;
    for (int i = 0; fit && i < name.length(); i++) {
      fit = !Character.isISOControl(name.charAt(i));
    }
    return new Caller(fit ? name : Sha256.shown(name), null);
  }

  /** An order keeps a hash table quick when callers choose addresses whose hashes collide. */
  @Override
  public int compareTo(Caller other) {
    if (address == null || other.address == null) {
      int byKind = Boolean.compare(address == null, other.address == null);
      return byKind != 0 ? byKind : String.valueOf(client).compareTo(String.valueOf(other.client));
    }
    int byHigh = Long.compareUnsigned(address.high(), other.address.high());
    return byHigh != 0 ? byHigh : Long.compareUnsigned(address.low(), other.address.low());
  }

  @Override
  public String toString() {
    return address == null ? CLIENT + client : address.callerText();
  }
}
