package dev.weir.gateway.source.etcd;

import dev.weir.json.StructuredOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Writes that etcd makes all at once, and only if one key is still as it was read. */
final class EtcdTransaction {
  private final StructuredOutput condition;
  private final List<StructuredOutput> writes = new ArrayList<>();

  /** {@code revision} is the key's last change, or 0 for a key that does not exist. */
  EtcdTransaction(String key, long revision) {
    condition = keyed(key).with("target", "MOD").with("mod_revision", revision);
  }

  static StructuredOutput keyed(String key) {
    return new StructuredOutput().with("key", EtcdJson.encode(key));
  }

  EtcdTransaction put(String key, String value) {
    writes.add(
        new StructuredOutput()
            .with("request_put", keyed(key).with("value", EtcdJson.encode(value))));
    return this;
  }

  /** Deletes from the first key up to, but without, the second. */
  EtcdTransaction delete(String from, String to) {
    StructuredOutput range = keyed(from).with("range_end", EtcdJson.encode(to));
    writes.add(new StructuredOutput().with("request_delete_range", range));
    return this;
  }

  /** False if the key had changed. */
  boolean commit(EtcdClient cluster) throws IOException {
    StructuredOutput body =
        new StructuredOutput().with("compare", List.of(condition)).with("success", writes);
    return cluster.call("/v3/kv/txn", body).at("succeeded").isTrue();
  }
}
