package dev.weir.abuse;

import dev.weir.identity.ClientIdentity;
import dev.weir.request.IpAddress;
import dev.weir.request.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * Whom a flag is about: a client, or else an address as {@code per: ip} counts it. Its text is one
 * short line that holds no secret, and {@link #parse} reads it back.
 */
public record FlaggedClient(@Nullable String clientName, @Nullable IpAddress address)
    implements Comparable<FlaggedClient> {
  private static final String CLIENT = "client:";
  private static final String NETWORK = "/64";
  private static final int LONGEST_NAME = 128;

  /** Null for a client with no name. */
  public static @Nullable FlaggedClient of(ClientIdentity clientName) {
    String name = clientName.shownName();
    return name == null ? null : named(name);
  }

  public static FlaggedClient of(IpAddress address) {
    return new FlaggedClient(null, address.clientNetwork());
  }

  /**
   * Reads a client as it is shown, or any address.
   *
   * @throws IllegalArgumentException with a cause to show to the user
   */
  public static FlaggedClient parse(String text) {
    if (text.startsWith(CLIENT) && text.length() > CLIENT.length()) {
      return named(text.substring(CLIENT.length()));
    }
    String bare = text.strip();
    int end = bare.length() - (bare.endsWith(NETWORK) ? NETWORK.length() : 0);
    IpAddress address = IpAddress.tryParse(bare, 0, end);
    if (address == null) {
      throw new IllegalArgumentException(
          "a client is an address, such as 192.0.2.7, or a name, such as client:acme");
    }
    return of(address);
  }

  private static FlaggedClient named(String name) {
    boolean fit = name.length() <= LONGEST_NAME;
    for (int i = 0; fit && i < name.length(); i++) {
      fit = !Character.isISOControl(name.charAt(i));
    }
    return new FlaggedClient(fit ? name : Sha256.shown(name), null);
  }

  /** An order keeps a hash table quick when clients choose addresses whose hashes collide. */
  @Override
  public int compareTo(FlaggedClient other) {
    if (address == null || other.address == null) {
      int byKind = Boolean.compare(address == null, other.address == null);
      return byKind != 0
          ? byKind
          : String.valueOf(clientName).compareTo(String.valueOf(other.clientName));
    }
    int byHigh = Long.compareUnsigned(address.high(), other.address.high());
    return byHigh != 0 ? byHigh : Long.compareUnsigned(address.low(), other.address.low());
  }

  @Override
  public String toString() {
    return address == null ? CLIENT + clientName : address.clientText();
  }
}
