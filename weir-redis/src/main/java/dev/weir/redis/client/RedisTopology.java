package dev.weir.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.share.RedisUrl;
import dev.weir.share.RedisUrl.RedisAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Which primary holds each key, as Sentinel, the Cluster or the server itself last said. */
final class RedisTopology {
  private final RedisUrl url;
  private final RedisConnector connector;
  private final String prefix;
  private final Map<RedisAddress, RedisServer> servers = new HashMap<>();

  /** Those to ask, the likeliest to reply first. */
  private final List<RedisServer> informants = new ArrayList<>();

  /** By slot on a Cluster. Otherwise one, or none before the first reply. */
  private volatile @Nullable RedisServer[] owners = new RedisServer[1];

  private volatile List<RedisServer> primaries = List.of();
  private volatile RedisCallException unknown = new RedisCallException("it has not responded yet");
  private boolean hasAsked;

  /** Set for a Cluster that refuses to list its slots, which are then learnt from redirects. */
  private boolean learnsSlots;

  private CompletableFuture<?> refreshing = CompletableFuture.completedFuture(null);

  RedisTopology(RedisUrl url, RedisConnector connector, String prefix) {
    this.prefix = prefix;
    this.url = url;
    this.connector = connector;
    for (RedisAddress address : url.addresses()) {
      informants.add(
          isSentinel()
              ? new RedisServer(connector, address, url.sentinelLogin(), 0)
              : server(address));
    }
  }

  boolean isCluster() {
    return owners.length > 1;
  }

  boolean isSentinel() {
    return url.primary() != null;
  }

  List<RedisServer> primaries() {
    return primaries;
  }

  Collection<RedisServer> servers() {
    return servers.values();
  }

  @Nullable RedisServer owner(byte[][] keys) {
    @Nullable RedisServer[] table = owners;
    if (table.length == 1) {
      return table[0];
    }
    return table[keys.length == 0 ? 0 : RedisClusterHashSlot.of(keys[0])];
  }

  /** Why a key has no owner. */
  RedisCallException unknown() {
    return unknown;
  }

  /** Whether the first round of questions is over. */
  boolean hasAsked() {
    return hasAsked;
  }

  /** The server that a MOVED or ASK reply names. */
  RedisServer redirect(String reply, RedisServer from) {
    int colon = reply.lastIndexOf(':');
    String host = reply.substring(reply.lastIndexOf(' ') + 1, colon);
    return server(host, Integer.parseInt(reply.substring(colon + 1)), from);
  }

  /** A call has been told that its slot has moved to this server for good. */
  void moved(String reply, RedisServer owner) {
    if (!learnsSlots) {
      refresh();
      return;
    }
    @Nullable RedisServer[] table = owners.clone();
    table[Integer.parseInt(reply.split(" ", -1)[1])] = owner;
    if (!informants.contains(owner)) {
      informants.add(owner);
    }
    adoptTable(table);
  }

  /** Keeps each call to one slot from now on, although only one server is known. */
  void assumeSharded() {
    if (!isCluster() && !primaries.isEmpty()) {
      adoptSharded(primaries.get(0));
    }
  }

  /**
   * The slots of servers that are unavailable go to this one, which redirects to their new owners.
   */
  private void adoptSharded(RedisServer entry) {
    learnsSlots = true;
    @Nullable RedisServer[] known =
        isCluster() ? owners : new RedisServer[RedisClusterHashSlot.COUNT];
    adoptTable(
        Arrays.stream(known)
            .map(owner -> owner == null || owner.health.error() != null ? entry : owner)
            .toArray(RedisServer[]::new));
  }

  private void adoptTable(@Nullable RedisServer[] table) {
    owners = table;
    replacePrimaries(Arrays.stream(table).filter(Objects::nonNull).distinct().toList());
  }

  /** Asks again, unless it is asking already. Completes normally either way. */
  CompletableFuture<?> refresh() {
    boolean nothingToLearn =
        learnsSlots && primaries.stream().allMatch(each -> each.health.error() == null);
    if (refreshing.isDone() && !nothingToLearn) {
      if (isCluster()) {
        informants.sort(Comparator.comparing(server -> server.health.error() != null));
      }
      refreshing = askInTurn(List.copyOf(informants)).thenRun(() -> hasAsked = true);
    }
    return refreshing;
  }

  private CompletableFuture<Void> askInTurn(List<RedisServer> left) {
    if (left.isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    RedisServer asked = left.get(0);
    return (isSentinel() ? askSentinel(asked) : askRedis(asked))
        .exceptionallyCompose(
            failure -> {
              RedisCallException cause = RedisCallException.of(failure);
              String who = isSentinel() ? "Sentinel " + asked.address + ": " : "";
              unknown = new RedisCallException(who + cause.getMessage(), cause.isMisconfiguration);
              informants.remove(asked);
              informants.add(asked);
              return askInTurn(left.subList(1, left.size()));
            });
  }

  private CompletableFuture<Void> askSentinel(RedisServer sentinel) {
    return sentinel
        .ask("SENTINEL", "get-master-addr-by-name", String.valueOf(url.primary()))
        .thenAccept(
            reply -> {
              List<?> address = list(reply);
              if (address.size() < 2) {
                throw new RedisCallException("it knows no primary by the name after '#'", true);
              }
              adopt(server(text(address.get(0)), Integer.parseInt(text(address.get(1))), sentinel));
            });
  }

  private CompletableFuture<Void> askRedis(RedisServer asked) {
    return asked
        .ask("CLUSTER", "SLOTS")
        .thenAccept(ranges -> adoptSlots(list(ranges), asked))
        .exceptionallyCompose(
            failure ->
                isUnsupported(failure)
                    ? askIfSharded(asked)
                    : CompletableFuture.failedFuture(failure));
  }

  /** A hosted Redis may refuse CLUSTER, or hide its shards behind one address. */
  private CompletableFuture<Void> askIfSharded(RedisServer asked) {
    return asked
        .ask("EXISTS", prefix + ":1:probe:{a}", prefix + ":1:probe:{b}")
        .handle(
            (count, failure) ->
                failure != null && RedisCallException.reply(failure).startsWith("CROSSSLOT"))
        .thenCompose(
            sharded -> {
              if (!sharded && !learnsSlots) {
                return askRole(asked);
              }
              adoptSharded(asked);
              return CompletableFuture.completedFuture(null);
            });
  }

  /** A replica names its primary. A user who may not ask is taken to have the primary's address. */
  private CompletableFuture<Void> askRole(RedisServer asked) {
    return asked
        .ask("ROLE")
        .handle(
            (reply, failure) -> {
              List<?> role = list(reply);
              if (failure != null && !isUnsupported(failure)) {
                throw RedisCallException.of(failure);
              }
              switch (failure == null ? text(role.get(0)) : "master") {
                case "sentinel" ->
                    throw new RedisCallException(
                        "it is a Sentinel; write redis-sentinel://HOST:PORT#PRIMARY", true);
                case "slave" -> adopt(server(text(role.get(1)), number(role.get(2)), asked));
                default -> adopt(asked);
              }
              return null;
            });
  }

  private static boolean isUnsupported(Throwable failure) {
    String reply = RedisCallException.reply(failure);
    return reply.startsWith("ERR") || reply.startsWith("NOPERM");
  }

  private void adoptSlots(List<?> ranges, RedisServer asked) {
    @Nullable RedisServer[] table = new RedisServer[RedisClusterHashSlot.COUNT];
    Set<RedisServer> found = new LinkedHashSet<>();
    for (Object each : ranges) {
      List<?> range = (List<?>) each;
      for (int i = 2; i < range.size(); i++) {
        List<?> node = (List<?>) range.get(i);
        RedisServer server = server(text(node.get(0)), number(node.get(1)), asked);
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
      throw new RedisCallException("it is a Cluster node that knows of no slots");
    }
    unknown = new RedisCallException("no node of the Cluster serves that slot");
    learnsSlots = false;
    owners = table;
    replacePrimaries(List.copyOf(found));
  }

  private void adopt(RedisServer primary) {
    owners = new RedisServer[] {primary};
    replacePrimaries(List.of(primary));
  }

  /** A former primary may never reply or close. What it was sent has a moment to come back. */
  private void replacePrimaries(List<RedisServer> found) {
    for (RedisServer old : primaries) {
      if (!found.contains(old)) {
        old.ask("PING").whenComplete((role, failure) -> old.disconnect());
      }
    }
    primaries = found;
  }

  /** A node that does not know its own host means the one that it was reached at. */
  private RedisServer server(String host, int port, RedisServer informant) {
    return server(new RedisAddress(host.isEmpty() ? informant.address.host() : host, port));
  }

  private RedisServer server(RedisAddress address) {
    return servers.computeIfAbsent(
        address, at -> new RedisServer(connector, at, url.login(), url.database()));
  }

  private static List<?> list(@Nullable Object array) {
    return array instanceof List<?> items ? items : List.of();
  }

  private static String text(@Nullable Object bulk) {
    return bulk instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
  }

  private static int number(Object integer) {
    return ((Long) integer).intValue();
  }
}
