package dev.weir.identity;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.policy.ClientSettings;
import dev.weir.policy.RequestAttribute;
import dev.weir.request.Latin1Text;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.request.Sha256;
import dev.weir.token.LenientJwt;
import dev.weir.token.TokenClaims;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A policy's {@code clients}, compiled. Thread-safe. */
public final class ClientDirectory {
  /** A claim has no field. */
  private record NameSource(RequestAttribute source, @Nullable HeaderQueryOrCookieReader field) {
    static NameSource of(RequestAttribute source) {
      return new NameSource(
          source,
          source.kind() == RequestAttribute.AttributeKind.CLAIM
              ? null
              : new HeaderQueryOrCookieReader(source));
    }

    boolean isKey() {
      return source.isApiKey();
    }

    @Nullable CharSequence read(RequestView request, RequestTarget target, TokenClaims claims) {
      if (field == null) {
        return TokenReader.claim(claims, source.name());
      }
      if (!isKey()) {
        return field.readText(request, target);
      }
      CharSequence key = field.readAsSent(request, target);
      return key == null || source.isHeader() ? key : Latin1Text.toBytes(key.toString());
    }
  }

  private final NameSource[] origins;
  private final NameSource[] keys;
  private final NameSource[] keysAndClaims;
  private final @Nullable NameSource plan;
  private final Map<String, ClientIdentity> byName = new HashMap<>();
  private final Map<ByteBuffer, ClientIdentity> byKeyHash = new HashMap<>();
  private final @Nullable TokenReader tokens;
  private final Supplier<@Nullable ClientTable> rows;
  private final Set<String> baseLimitFor;

  ClientDirectory(
      ClientSettings clients, @Nullable TokenReader tokens, Supplier<@Nullable ClientTable> rows) {
    this.tokens = tokens;
    this.rows = rows;
    baseLimitFor = clients.sql() == null ? Set.of() : clients.sql().baseLimitFor();
    origins = clients.from().stream().map(NameSource::of).toArray(NameSource[]::new);
    keys = Arrays.stream(origins).filter(NameSource::isKey).toArray(NameSource[]::new);
    keysAndClaims =
        Arrays.stream(origins)
            .filter(origin -> origin.isKey() || origin.field == null)
            .toArray(NameSource[]::new);
    RequestAttribute planSource = clients.plan();
    plan = planSource == null ? null : NameSource.of(planSource);
    for (ClientSettings.KnownClient entry : clients.known().values()) {
      ClientIdentity client = ClientIdentity.known(entry);
      byName.put(entry.name(), client);
      for (String hash : entry.apiKeyHashes()) {
        byKeyHash.put(ByteBuffer.wrap(HexFormat.of().parseHex(hash)), client);
      }
    }
  }

  /** Null if the policy has no {@code jwt}. */
  public @Nullable TokenReader tokens() {
    return tokens;
  }

  /**
   * The client that the first usable source names, or a nameless one. An unknown API key is passed
   * over. A source with several values ends the search, with no name.
   */
  public ClientIdentity identify(RequestView request, RequestTarget target, TokenClaims claims) {
    return withPlan(named(origins, request, target, claims), request, target, claims);
  }

  /** The owner of the request's API key; null unless it has one that is known, and no other. */
  public @Nullable ClientIdentity provenByKey(
      RequestView request, RequestTarget target, TokenClaims claims) {
    ClientIdentity owner = named(keys, request, target, claims);
    return owner.name() == null ? null : withPlan(owner, request, target, claims);
  }

  /**
   * For a request with a good token: whom that or its API key names, and never its other headers.
   */
  public ClientIdentity provenByToken(
      RequestView request, RequestTarget target, TokenClaims claims) {
    return withPlan(named(keysAndClaims, request, target, claims), request, target, claims);
  }

  /** For a request that has the password of this user. */
  public ClientIdentity provenAs(
      String user, RequestView request, RequestTarget target, TokenClaims claims) {
    return withPlan(called(user, true), request, target, claims);
  }

  /** Whether the request has an API key, known or not. */
  public boolean hasKey(RequestView request, RequestTarget target) {
    return Arrays.stream(keys).anyMatch(key -> key.read(request, target, TokenClaims.NONE) != null);
  }

  private ClientIdentity withPlan(
      ClientIdentity client, RequestView request, RequestTarget target, TokenClaims claims) {
    if (plan == null || client.plan() != null) {
      return client;
    }
    CharSequence planName = plan.read(request, target, claims);
    return planName == null || HeaderQueryOrCookieReader.isAmbiguous(planName)
        ? client
        : client.onPlan(planName.toString());
  }

  /** The client that the application itself names; a nameless one for no name or a blank. */
  public ClientIdentity vouchedFor(@Nullable String name) {
    return name == null || name.isBlank() ? ClientIdentity.ANONYMOUS : called(name, false);
  }

  private ClientIdentity named(
      NameSource[] sources, RequestView request, RequestTarget target, TokenClaims claims) {
    for (NameSource origin : sources) {
      CharSequence value = origin.read(request, target, claims);
      if (HeaderQueryOrCookieReader.isAmbiguous(value)) {
        return ClientIdentity.AMBIGUOUS;
      }
      if (value != null) {
        String text = value.toString();
        ClientIdentity client = origin.isKey() ? owner(text) : called(text, origin.field == null);
        if (client != null) {
          return client;
        }
      }
    }
    return ClientIdentity.ANONYMOUS;
  }

  private ClientIdentity called(String name, boolean verified) {
    ClientIdentity known = byName.get(name);
    if (known != null) {
      return known;
    }
    ClientTable table = rows.get();
    int row = table == null ? -1 : table.find(name);
    return table == null || row < 0
        ? ClientIdentity.unknown(name, verified)
        : ClientIdentity.inTable(name, table, row, baseLimitFor);
  }

  private @Nullable ClientIdentity owner(String sent) {
    ClientIdentity owner = ownerOfKey(CredentialNormalizer.withoutScheme(sent));
    LenientJwt token = owner == null ? CredentialNormalizer.leadingToken(sent) : null;
    return token == null ? owner : ownerOfKey(token.text());
  }

  /** Only hashes are compared, so the time taken tells nothing of a key. */
  private @Nullable ClientIdentity ownerOfKey(String key) {
    byte[] hash = Sha256.of(key.getBytes(ISO_8859_1));
    ClientIdentity known = byKeyHash.get(ByteBuffer.wrap(hash));
    ClientTable table = known == null ? rows.get() : null;
    int row = table == null ? -1 : table.ownerOf(hash);
    if (table == null || row < 0) {
      return known;
    }
    String name = table.name(row);
    known = byName.get(name);
    return known == null ? ClientIdentity.inTable(name, table, row, baseLimitFor) : known;
  }
}
