package dev.weir.caller;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.policy.Clients;
import dev.weir.policy.Source;
import dev.weir.request.Request;
import dev.weir.request.Sha256;
import dev.weir.request.Target;
import dev.weir.token.Claims;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A policy's {@code clients}, compiled. Thread-safe. */
public final class ClientDirectory {
  /** A claim has no field. */
  private record Origin(Source source, @Nullable Field field) {
    static Origin of(Source source) {
      return new Origin(source, source.kind() == Source.Kind.CLAIM ? null : new Field(source));
    }

    boolean isKey() {
      return source.kind() == Source.Kind.API_KEY;
    }

    @Nullable CharSequence read(Request request, Target target, Claims claims) {
      if (field == null) {
        return TokenReader.claim(claims, source.name());
      }
      return isKey() ? field.read(request, target) : field.readText(request, target);
    }
  }

  private final Origin[] origins;
  private final @Nullable Origin plan;
  private final Map<String, Client> byName = new HashMap<>();
  private final Map<ByteBuffer, Client> byKeyHash = new HashMap<>();
  private final @Nullable TokenReader tokens;
  private final Supplier<@Nullable ClientTable> rows;
  private final Set<String> baseLimitFor;

  ClientDirectory(
      Clients clients, @Nullable TokenReader tokens, Supplier<@Nullable ClientTable> rows) {
    this.tokens = tokens;
    this.rows = rows;
    baseLimitFor = clients.sql() == null ? Set.of() : clients.sql().baseLimitFor();
    origins = clients.from().stream().map(Origin::of).toArray(Origin[]::new);
    Source planSource = clients.plan();
    plan = planSource == null ? null : Origin.of(planSource);
    for (Clients.Client entry : clients.known().values()) {
      Client client = Client.known(entry);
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
  public Client identify(Request request, Target target, Claims claims) {
    Client client = named(request, target, claims);
    if (plan == null || client.plan() != null) {
      return client;
    }
    CharSequence planName = plan.read(request, target, claims);
    return planName == null || Field.isAmbiguous(planName)
        ? client
        : client.onPlan(planName.toString());
  }

  /** The client that the application itself names; a nameless one for no name or a blank. */
  public Client vouchedFor(@Nullable String name) {
    return name == null || name.isBlank() ? Client.ANONYMOUS : called(name, false);
  }

  private Client named(Request request, Target target, Claims claims) {
    for (Origin origin : origins) {
      CharSequence value = origin.read(request, target, claims);
      if (Field.isAmbiguous(value)) {
        return Client.AMBIGUOUS;
      }
      if (value != null) {
        String text = value.toString();
        Client client = origin.isKey() ? owner(text) : called(text, origin.field == null);
        if (client != null) {
          return client;
        }
      }
    }
    return Client.ANONYMOUS;
  }

  private Client called(String name, boolean verified) {
    Client known = byName.get(name);
    if (known != null) {
      return known;
    }
    ClientTable table = rows.get();
    int row = table == null ? -1 : table.find(name);
    return table == null || row < 0
        ? Client.stranger(name, verified)
        : Client.inTable(name, table, row, baseLimitFor);
  }

  /** Only hashes are compared, so the time taken tells nothing of a key. */
  private @Nullable Client owner(String sent) {
    byte[] hash = Sha256.of(Field.withoutBearer(sent).getBytes(ISO_8859_1));
    Client known = byKeyHash.get(ByteBuffer.wrap(hash));
    ClientTable table = known == null ? rows.get() : null;
    int row = table == null ? -1 : table.ownerOf(hash);
    if (table == null || row < 0) {
      return known;
    }
    String name = table.name(row);
    known = byName.get(name);
    return known == null ? Client.inTable(name, table, row, baseLimitFor) : known;
  }
}
