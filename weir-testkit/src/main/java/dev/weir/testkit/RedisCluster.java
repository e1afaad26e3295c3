package dev.weir.testkit;

import java.util.ArrayList;
import java.util.List;

/** Three primaries, each with a third of the slots. The others serve on when one is lost. */
public record RedisCluster(List<Redis> nodes) implements AutoCloseable {
  private static final int SLOTS = 16384;

  public static RedisCluster start() {
    List<Redis> nodes = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      String bus = "" + Ports.free();
      Redis node = startNode(bus);
      node.run("CLUSTER", "SET-CONFIG-EPOCH", "" + (i + 1));
      node.run("CLUSTER", "ADDSLOTSRANGE", "" + i * SLOTS / 3, "" + ((i + 1) * SLOTS / 3 - 1));
      nodes.forEach(other -> other.run("CLUSTER", "MEET", "127.0.0.1", "" + node.port(), bus));
      nodes.add(node);
    }
    for (Redis node : nodes) {
      Await.until(
          "the Cluster has formed",
          () -> node.run("CLUSTER", "INFO").matches("(?s).*state:ok.*slots_ok:16384.*"));
    }
    return new RedisCluster(List.copyOf(nodes));
  }

  private static Redis startNode(String bus) {
    return Redis.start(
        "cluster-enabled yes",
        "cluster-port " + bus,
        "cluster-require-full-coverage no",
        "repl-diskless-sync-delay 0");
  }

  /** A replica that has all that the node has now, and that every node knows. Close it yourself. */
  public Redis startReplicaOf(Redis primary) {
    String bus = "" + Ports.free();
    Redis replica = startNode(bus);
    nodes.forEach(node -> node.run("CLUSTER", "MEET", "127.0.0.1", "" + replica.port(), bus));
    Await.until(
        "the replica knows every slot",
        () -> replica.run("CLUSTER", "INFO").matches("(?s).*state:ok.*slots_ok:16384.*"));
    replica.run("CLUSTER", "REPLICATE", primary.run("CLUSTER", "MYID"));
    Await.until("it is in step", () -> replica.run("INFO").contains("master_link_status:up"));
    return replica;
  }

  /** Of one node. */
  public String url() {
    return nodes.get(0).url();
  }

  public int slot(String key) {
    return Integer.parseInt(nodes.get(0).run("CLUSTER", "KEYSLOT", key));
  }

  public Redis owner(String key) {
    return nodes.stream()
        .filter(node -> !node.run("EXISTS", key).startsWith("MOVED"))
        .findFirst()
        .orElseThrow();
  }

  /** Moves the slot of a key to the next node, and runs {@code meanwhile} after every step. */
  public void moveSlotOf(String key, Runnable meanwhile) {
    String slot = "" + slot(key);
    Redis from = owner(key);
    Redis to = nodes.get((nodes.indexOf(from) + 1) % nodes.size());
    String toId = to.run("CLUSTER", "MYID");
    to.run("CLUSTER", "SETSLOT", slot, "IMPORTING", from.run("CLUSTER", "MYID"));
    from.run("CLUSTER", "SETSLOT", slot, "MIGRATING", toId);
    meanwhile.run();
    // Quoted, since a key may be any bytes.
    for (String line :
        from.run("--no-raw", "CLUSTER", "GETKEYSINSLOT", slot, "1000").lines().toList()) {
      if (line.contains("\"")) {
        String quoted = line.substring(line.indexOf('"'));
        from.run("--quoted-input", "MIGRATE", "127.0.0.1", "" + to.port(), quoted, "0", "5000");
      }
    }
    meanwhile.run();
    to.run("CLUSTER", "SETSLOT", slot, "NODE", toId);
    nodes.forEach(node -> node.run("CLUSTER", "SETSLOT", slot, "NODE", toId));
    meanwhile.run();
  }

  @Override
  public void close() {
    nodes.forEach(Redis::close);
  }
}
