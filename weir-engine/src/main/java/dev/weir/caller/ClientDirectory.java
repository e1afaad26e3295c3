package dev.weir.caller;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.policy.Clients;
import dev.weir.policy.Source;
import dev.weir.request.Request;
import dev.weir.request.Sha256;
import dev.weir.request.Target;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A policy's {@code clients}, compiled. Thread-safe. */
public final class ClientDirectory {
  private static final String BEARER = "Bearer ";

  private record Origin(Field field, boolean apiKey) {}

  private final Origin[] origins;
  private final @Nullable Field plan;
  private final Map<String, Client> byName = new HashMap<>();
  private final Map<ByteBuffer, Client> byKeyHash = new HashMap<>();

  public ClientDirectory(Clients clients) {
    origins =
        clients.from().stream()
            .map(source -> new Origin(new Field(source), source.kind() == Source.Kind.API_KEY))
            .toArray(Origin[]::new);
    Source planSource = clients.plan();
    plan = planSource == null ? null : new Field(planSource);
    for (Clients.Client entry : clients.known().values()) {
      Client client = Client.known(entry);
      byName.put(entry.name(), client);
      for (String hash : entry.apiKeyHashes()) {
        byKeyHash.put(ByteBuffer.wrap(HexFormat.of().parseHex(hash)), client);
      }
    }
  }

  /**
   * The client that the first usable source names, or a nameless one. An unknown API key is passed
   * over. A source with several values ends the search, with no name.
   */
  public Client identify(Request request, Target target) {
    Client client = named(request, target);
    if (plan == null || client.plan() != null) {
      return client;
    }
    String planName = plan.readText(request, target);
    return planName == null || Field.isAmbiguous(planName) ? client : client.onPlan(planName);
  }

  private Client named(Request request, Target target) {
    for (Origin origin : origins) {
      CharSequence value =
          origin.apiKey
              ? origin.field.read(request, target)
              : origin.field.readText(request, target);
      if (Field.isAmbiguous(value)) {
        return Client.AMBIGUOUS;
      }
      if (value != null) {
        Client client = origin.apiKey ? owner(value.toString()) : called(value.toString());
        if (client != null) {
          return client;
        }
      }
    }
    return Client.ANONYMOUS;
  }

  private Client called(String name) {
    Client known = byName.get(name);
    return known == null ? Client.stranger(name) : known;
  }

  /** Only hashes are compared, so the time taken tells nothing of a key. */
  private @Nullable Client owner(String sent) {
    boolean bearer = sent.regionMatches(true, 0, BEARER, 0, BEARER.length());
    String key = bearer ? sent.substring(BEARER.length()).trim() : sent;
    return byKeyHash.get(ByteBuffer.wrap(Sha256.of(key.getBytes(ISO_8859_1))));
  }
}
