package dev.weir.testkit;

/** A primary, its replica and one Sentinel. The names are the roles that they start with. */
public record RedisSentinel(Redis primary, Redis replica, Redis sentinel) implements AutoCloseable {
  public static RedisSentinel start() {
    Redis primary = Redis.start("repl-diskless-sync-delay 0");
    Redis replica =
        Redis.start("repl-diskless-sync-delay 0", "replicaof 127.0.0.1 " + primary.port());
    Await.until("the replica is in step", () -> primary.run("INFO").contains("state=online"));
    Redis sentinel =
        Redis.startSentinel(
            "sentinel monitor main 127.0.0.1 " + primary.port() + " 1",
            "sentinel down-after-milliseconds main 60000",
            "sentinel failover-timeout main 10000");
    Await.until(
        "Sentinel knows the replica",
        () -> sentinel.run("SENTINEL", "REPLICAS", "main").contains("master-link-status\nok"));
    return new RedisSentinel(primary, replica, sentinel);
  }

  public String url() {
    return "redis-sentinel://127.0.0.1:" + sentinel.port() + "#main";
  }

  /** Waits until the replica has all that the primary has now. */
  public void awaitReplica() {
    String mark = "" + System.nanoTime();
    primary.run("SET", "mark", mark);
    Await.until("the replica is in step", () -> replica.run("GET", "mark").equals(mark));
  }

  /** Only now does Sentinel become quick to judge, so a busy machine starts no failover. */
  public void killPrimary() {
    awaitReplica();
    primary.kill();
    sentinel.run("SENTINEL", "SET", "main", "down-after-milliseconds", "1500");
  }

  /** Has Sentinel promote the replica, and demotes the primary with its sockets still open. */
  public void swapRoles() {
    awaitReplica();
    Await.until(
        "a failover starts", () -> sentinel.run("SENTINEL", "FAILOVER", "main").equals("OK"));
    Await.until("the replica is promoted", () -> replica.run("ROLE").startsWith("master"));
    primary.run("REPLICAOF", "127.0.0.1", "" + replica.port());
  }

  @Override
  public void close() {
    sentinel.close();
    replica.close();
    primary.close();
  }
}
