package dev.weir.redis.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.share.RedisUrl;
import dev.weir.share.RedisUrl.Address;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Which primary holds each key, as Sentinel, the Cluster or the server itself last said. */
final class Topology {
  private final RedisUrl url;
  private final Dialer dialer;
  private final Map<Address, Server> servers = new HashMap<>();

  /** Those to ask, the likeliest to answer first. */
  private final List<Server> informants = new ArrayList<>();

  /** By slot on a Cluster. Otherwise one, or none before the first answer. */
  private volatile @Nullable Server[] owners = new Server[1];

  private volatile List<Server> primaries = List.of();
  private volatile Trouble unknown = new Trouble("it has not answered yet");
  private boolean hasAsked;
  private CompletableFuture<?> refreshing = CompletableFuture.completedFuture(null);

  Topology(RedisUrl url, Dialer dialer) {
    this.url = url;
    this.dialer = dialer;
    for (Address address : url.addresses()) {
      informants.add(
          isSentinel() ? new Server(dialer, address, url.sentinelLogin(), 0) : server(address));
    }
  }

  boolean isCluster() {
    return owners.length > 1;
  }

  boolean isSentinel() {
    return url.primary() != null;
  }

  List<Server> primaries() {
    return primaries;
  }

  @Nullable Server owner(byte[][] keys) {
    @Nullable Server[] table = owners;
    if (table.length == 1) {
      return table[0];
    }
    return table[keys.length == 0 ? 0 : SlotHash.getSlot(keys[0])];
  }

  /** Why a key has no owner. */
  Trouble unknown() {
    return unknown;
  }

  /** Whether the first round of questions is over. */
  boolean hasAsked() {
    return hasAsked;
  }

  /** The server that a MOVED or ASK reply names. */
  Server redirect(String reply, Server from) {
    int colon = reply.lastIndexOf(':');
    String host = reply.substring(reply.lastIndexOf(' ') + 1, colon);
    return server(host, Integer.parseInt(reply.substring(colon + 1)), from);
  }

  /** Asks again, unless it is asking already. Completes normally either way. */
  CompletableFuture<?> refresh() {
    if (refreshing.isDone()) {
      if (isCluster()) {
        informants.sort(Comparator.comparing(server -> server.health.trouble() != null));
      }
      refreshing = askInTurn(List.copyOf(informants)).thenRun(() -> hasAsked = true);
    }
    return refreshing;
  }

  private CompletableFuture<Void> askInTurn(List<Server> left) {
    if (left.isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    Server asked = left.get(0);
    return (isSentinel() ? askSentinel(asked) : askRedis(asked))
        .exceptionallyCompose(
            failure -> {
              Trouble cause = Trouble.of(failure);
              String who = isSentinel() ? "Sentinel " + asked.address + ": " : "";
              unknown = new Trouble(who + cause.getMessage(), cause.inSettings);
              informants.remove(asked);
              informants.add(asked);
              return askInTurn(left.subList(1, left.size()));
            });
  }

  private CompletableFuture<Void> askSentinel(Server sentinel) {
    return sentinel
        .ask(CommandType.SENTINEL, "get-master-addr-by-name", String.valueOf(url.primary()))
        .thenAccept(
            reply -> {
              if (reply.size() < 2) {
                throw new Trouble("it knows no primary by the name after '#'", true);
              }
              adopt(server(text(reply.get(0)), Integer.parseInt(text(reply.get(1))), sentinel));
            });
  }

  private CompletableFuture<Void> askRedis(Server asked) {
    return asked
        .ask(CommandType.CLUSTER, "SLOTS")
        .thenAccept(ranges -> adoptSlots(ranges, asked))
        .exceptionallyCompose(
            failure ->
                isUnsupported(failure) ? askRole(asked) : CompletableFuture.failedFuture(failure));
  }

  /** A replica names its primary. A user who may not ask is taken to have the primary's address. */
  private CompletableFuture<Void> askRole(Server asked) {
    return asked
        .ask(CommandType.ROLE)
        .handle(
            (role, failure) -> {
              if (failure != null && !isUnsupported(failure)) {
                throw Trouble.of(failure);
              }
              switch (failure == null ? text(role.get(0)) : "master") {
                case "sentinel" ->
                    throw new Trouble(
                        "it is a Sentinel; write redis-sentinel://HOST:PORT#PRIMARY", true);
                case "slave" -> adopt(server(text(role.get(1)), number(role.get(2)), asked));
                default -> adopt(asked);
              }
              return null;
            });
  }

  private static boolean isUnsupported(Throwable failure) {
    String reply = Trouble.reply(failure);
    return reply.startsWith("ERR") || reply.startsWith("NOPERM");
  }

  private void adoptSlots(List<Object> ranges, Server asked) {
    @Nullable Server[] table = new Server[SlotHash.SLOT_COUNT];
    Set<Server> found = new LinkedHashSet<>();
    for (Object each : ranges) {
      List<?> range = (List<?>) each;
      for (int i = 2; i < range.size(); i++) {
        List<?> node = (List<?>) range.get(i);
        Server server = server(text(node.get(0)), number(node.get(1)), asked);
        if (i == 2) {
          Arrays.fill(table, number(range.get(0)), number(range.get(1)) + 1, server);
          found.add(server);
        }
        if (!informants.contains(server)) {
          informants.add(server);
        }
      }
    }
    if (found.isEmpty()) {
      throw new Trouble("it is a Cluster node that knows of no slots");
    }
    unknown = new Trouble("no node of the Cluster serves that slot");
    owners = table;
    replacePrimaries(List.copyOf(found));
  }

  private void adopt(Server primary) {
    owners = new Server[] {primary};
    replacePrimaries(List.of(primary));
  }

  /** A former primary may never answer or close. What it was sent has a moment to come back. */
  private void replacePrimaries(List<Server> found) {
    for (Server old : primaries) {
      if (!found.contains(old)) {
        old.ask(CommandType.ROLE).whenComplete((role, failure) -> old.hangUp());
      }
    }
    primaries = found;
  }

  /** A node that does not know its own host means the one that it was reached at. */
  private Server server(String host, int port, Server informant) {
    return server(new Address(host.isEmpty() ? informant.address.host() : host, port));
  }

  private Server server(Address address) {
    return servers.computeIfAbsent(
        address, at -> new Server(dialer, at, url.login(), url.database()));
  }

  private static String text(@Nullable Object bulk) {
    return bulk instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
  }

  private static int number(Object integer) {
    return ((Long) integer).intValue();
  }
}
