package dev.weir.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.plugin.policy.PolicyStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keys in etcd. An entry's revision is etcd's {@code mod_revision}. */
final class EtcdPolicyStore implements PolicyStore {
  private static final String RANGE = "/v3/kv/range";

  /** Far more than Weir writes under one prefix. */
  private static final int MAX_LISTED = 1000;

  private final EtcdClient cluster;

  EtcdPolicyStore(EtcdClient cluster) {
    this.cluster = cluster;
  }

  @Override
  public @Nullable Entry get(String key) throws IOException {
    return entries(cluster.call(RANGE, keyed(key))).stream().findFirst().orElse(null);
  }

  @Override
  public List<Entry> list(String prefix) throws IOException {
    int last = prefix.length() - 1;
    String end = prefix.substring(0, last) + (char) (prefix.charAt(last) + 1);
    return entries(
        cluster.call(
            RANGE,
            Map.of(
                "key",
                EtcdJson.encode(prefix),
                "range_end",
                EtcdJson.encode(end),
                "sort_order",
                "DESCEND",
                "limit",
                MAX_LISTED)));
  }

  @Override
  public boolean commit(String key, long revision, Map<String, String> puts, List<String> deletes)
      throws IOException {
    List<Map<String, ?>> writes = new ArrayList<>();
    puts.forEach(
        (name, value) ->
            writes.add(
                Map.of(
                    "request_put",
                    Map.of("key", EtcdJson.encode(name), "value", EtcdJson.encode(value)))));
    deletes.forEach(name -> writes.add(Map.of("request_delete_range", keyed(name))));
    Map<String, ?> condition =
        Map.of("key", EtcdJson.encode(key), "target", "MOD", "mod_revision", revision);
    return cluster
        .call("/v3/kv/txn", Map.of("compare", List.of(condition), "success", writes))
        .at("succeeded")
        .isTrue();
  }

  /** The watch starts from a fresh read, as the key's own revision may long have been compacted. */
  @Override
  public void awaitChange(String key, long revision) throws IOException, InterruptedException {
    EtcdJson response = cluster.call(RANGE, keyed(key));
    if (entries(response).stream().mapToLong(Entry::revision).findFirst().orElse(0) == revision) {
      cluster.awaitChange(key, response.at("header").at("revision").number());
    }
  }

  private static Map<String, ?> keyed(String key) {
    return Map.of("key", EtcdJson.encode(key));
  }

  private static List<Entry> entries(EtcdJson response) {
    return response.at("kvs").items().stream()
        .map(
            entry ->
                new Entry(
                    new String(entry.at("key").bytes(), UTF_8),
                    entry.at("value").bytes(),
                    entry.at("mod_revision").number()))
        .toList();
  }
}
