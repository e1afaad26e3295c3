package dev.weir.gateway.source.etcd;

import dev.weir.json.Outline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Writes that etcd makes all at once, and only if one key is still as it was read. */
final class Transaction {
  private final Outline condition;
  private final List<Outline> writes = new ArrayList<>();

  /** {@code revision} is the key's last change, or 0 for a key that does not exist. */
  Transaction(String key, long revision) {
    condition = keyed(key).with("target", "MOD").with("mod_revision", revision);
  }

  static Outline keyed(String key) {
    return new Outline().with("key", Json.encode(key));
  }

  Transaction put(String key, String value) {
    writes.add(new Outline().with("request_put", keyed(key).with("value", Json.encode(value))));
    return this;
  }

  /** Deletes from the first key up to, but without, the second. */
  Transaction delete(String from, String to) {
    Outline range = keyed(from).with("range_end", Json.encode(to));
    writes.add(new Outline().with("request_delete_range", range));
    return this;
  }

  /** False if the key had changed. */
  boolean commit(Cluster cluster) throws IOException {
    Outline body = new Outline().with("compare", List.of(condition)).with("success", writes);
    return cluster.call("/v3/kv/txn", body).at("succeeded").isTrue();
  }
}
