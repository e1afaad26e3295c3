package dev.weir.gateway.source.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.source.PolicyConflictException;
import dev.weir.gateway.source.PolicyContent;
import dev.weir.gateway.source.PolicyRejectedException;
import dev.weir.gateway.source.PolicyVersion;
import dev.weir.gateway.source.SavedPolicy;
import dev.weir.json.StructuredOutput;
import dev.weir.request.Sha256;
import dev.weir.time.Clock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The versions under one prefix. {@code texts/N} and {@code versions/N} never change, and one
 * transaction writes both and moves {@code current}, so a reader never meets half of a push.
 * Thread-safe.
 */
public final class EtcdPolicies {
  /** Below the 1.5 MB that etcd takes by default. */
  static final int MAX_BYTES = 1 << 20;

  static final int MAX_VERSIONS = 100;

  /** Each lost race is someone else's push, so only a crowd of pushers reaches this. */
  private static final int MAX_TRIES = 100;

  private static final long END = 9_999_999_999L;

  /**
   * The key {@code current}, as it was read.
   *
   * @param version null if nothing has been pushed, or the key is damaged
   * @param latest the highest number that was ever given out; 0 if the key does not say, and -1 if
   *     a newer Weir wrote it
   * @param changedAt etcd's revision of the key's last change; 0 if it does not exist
   * @param readAt etcd's revision at the time
   */
  record Pointer(
      @Nullable PolicyVersion version,
      @Nullable String fault,
      long latest,
      long changedAt,
      long readAt) {
    long number() {
      return version == null ? 0 : version.number();
    }
  }

  /** A move of the pointer, from and to the same version if there was nothing to change. */
  public record Move(@Nullable PolicyVersion from, PolicyVersion to) {
    public boolean changed() {
      return !to.equals(from);
    }
  }

  private final EtcdClient cluster;
  private final String prefix;
  private final Clock clock;

  public EtcdPolicies(EtcdSettings settings, Clock clock) {
    cluster = new EtcdClient(settings);
    prefix = settings.prefix() + "/";
    this.clock = clock;
  }

  /**
   * Stores a text as the next version and makes it current, unless it is the current text.
   *
   * @param base the number that must be current, where 0 is none; null to follow any
   * @throws PolicyConflictException if another is
   */
  public Move push(String text, @Nullable Long base) throws IOException, PolicyRejectedException {
    if (text.getBytes(UTF_8).length > MAX_BYTES) {
      throw new PolicyRejectedException(
          "a policy in etcd may be at most " + (MAX_BYTES >> 20) + "MB");
    }
    Pointer first = pointer();
    Pointer pointer = first;
    for (int tries = 0; tries < MAX_TRIES; tries++, pointer = pointer()) {
      PolicyVersion now = pointer.version();
      // This also finds our own push, if its answer was lost and another member was asked.
      if (now != null && now.hash().equals(PolicyVersion.hashOf(text)) && isWhole(now)) {
        return new Move(first.version(), now);
      }
      if (base != null && base != pointer.number()) {
        throw new PolicyConflictException(
            "version " + pointer.number() + " is current in etcd, not " + base);
      }
      PolicyVersion next = PolicyVersion.of(latest(pointer) + 1, text, clock);
      EtcdTransaction push =
          point(pointer, next, next.number())
              .put(key("texts", next.number()), text)
              .put(key("versions", next.number()), next.stored().json());
      // The version that was current stays, however old, so that there is a way back.
      long oldest = next.number() - MAX_VERSIONS + 1;
      delete(push, 1, Math.min(oldest, pointer.number()));
      delete(push, pointer.number() + 1, oldest);
      if (push.commit(cluster)) {
        return new Move(now, next);
      }
    }
    throw crowded();
  }

  /** Makes an earlier version current; null if there is none with this number. */
  public @Nullable Move rollBack(long number) throws IOException {
    Pointer first = pointer();
    Pointer pointer = first;
    for (int tries = 0; tries < MAX_TRIES; tries++, pointer = pointer()) {
      SavedPolicy saved = version(number);
      if (saved == null) {
        return null;
      }
      if (saved.version().equals(pointer.version())
          || point(pointer, saved.version(), latest(pointer)).commit(cluster)) {
        return new Move(first.version(), saved.version());
      }
    }
    throw crowded();
  }

  /** Takes back a move that is still the last, and deletes the version if it made one. */
  void undo(Move move, boolean pushed) throws IOException {
    Pointer pointer = pointer();
    if (move.changed() && move.from() != null && move.to().equals(pointer.version())) {
      EtcdTransaction undo = point(pointer, move.from(), pointer.latest());
      if (pushed) {
        delete(undo, move.to().number(), move.to().number() + 1);
      }
      undo.commit(cluster);
    }
  }

  /** The number of the current version; 0 if there is none. */
  public long current() throws IOException {
    return pointer().number();
  }

  /** Newest first. A damaged entry is left out, so that it cannot hide the way back. */
  public List<PolicyVersion> versions() throws IOException {
    StructuredOutput range =
        EtcdTransaction.keyed(key("versions", 0))
            .with("range_end", EtcdJson.encode(key("versions", END)))
            .with("sort_order", "DESCEND")
            .with("limit", 2 * MAX_VERSIONS);
    List<PolicyVersion> versions = new ArrayList<>();
    for (EtcdJson entry : cluster.call("/v3/kv/range", range).at("kvs").items()) {
      PolicyVersion version = readable(entry);
      if (version != null) {
        versions.add(version);
      }
    }
    return versions;
  }

  @Nullable SavedPolicy version(long number) throws IOException {
    PolicyVersion version = readable(entry(get(key("versions", number))));
    if (version == null) {
      return null;
    }
    PolicyContent held = read(version);
    if (held.fault() != null) {
      throw new IOException(held.fault());
    }
    return new SavedPolicy(version, held.text());
  }

  /** A version's text, if it has the hash that it should. */
  PolicyContent read(PolicyVersion version) throws IOException {
    String key = key("texts", version.number());
    byte[] text = entry(get(key)).at("value").bytes();
    return Sha256.hex(text).equals(version.hash())
        ? PolicyContent.of(new String(text, UTF_8), version)
        : PolicyContent.fault(key + " in etcd does not match its SHA-256; push the policy again");
  }

  Pointer pointer() throws IOException {
    EtcdJson answer = get(pointerKey());
    EtcdJson entry = entry(answer);
    long readAt = answer.at("header").at("revision").number();
    if (!entry.isPresent()) {
      String fault = "etcd has no policy under " + prefix + "; store one with 'weir policy push'";
      return new Pointer(null, fault, 0, 0, readAt);
    }
    long changedAt = entry.at("mod_revision").number();
    try {
      Map<?, ?> members = PolicyVersion.parse(entry.at("value").bytes());
      PolicyVersion version = PolicyVersion.from(members);
      long latest = members.get("latest") instanceof Number number ? number.longValue() : 0;
      return new Pointer(version, null, latest, changedAt, readAt);
    } catch (IOException e) {
      long latest = e instanceof PolicyVersion.NewerFormatException ? -1 : 0;
      String fault = pointerKey() + " in etcd " + e.getMessage();
      return new Pointer(null, fault, latest, changedAt, readAt);
    }
  }

  void awaitChange(Pointer seen) throws InterruptedException {
    cluster.awaitChange(pointerKey(), seen.readAt());
  }

  /** Where the pointer is gone or damaged, the history says which numbers are taken. */
  private long latest(Pointer pointer) throws IOException {
    if (pointer.latest() < 0) {
      throw new IOException(pointer.fault());
    }
    if (pointer.latest() > 0) {
      return pointer.latest();
    }
    StructuredOutput range =
        EtcdTransaction.keyed(key("texts", 0))
            .with("range_end", EtcdJson.encode(key("texts", END)))
            .with("sort_order", "DESCEND")
            .with("keys_only", true)
            .with("limit", 1);
    String last = new String(entry(cluster.call("/v3/kv/range", range)).at("key").bytes(), UTF_8);
    String number = last.substring(last.lastIndexOf('/') + 1);
    return number.matches("[0-9]{10}") ? Long.parseLong(number) : 0;
  }

  private boolean isWhole(PolicyVersion version) throws IOException {
    return read(version).fault() == null;
  }

  private EtcdTransaction point(Pointer from, PolicyVersion to, long latest) {
    return new EtcdTransaction(pointerKey(), from.changedAt())
        .put(pointerKey(), to.stored().with("latest", latest).json());
  }

  private void delete(EtcdTransaction transaction, long from, long to) {
    if (from < to) {
      transaction.delete(key("texts", from), key("texts", to));
      transaction.delete(key("versions", from), key("versions", to));
    }
  }

  private EtcdJson get(String key) throws IOException {
    return cluster.call("/v3/kv/range", EtcdTransaction.keyed(key));
  }

  private static EtcdJson entry(EtcdJson answer) {
    return answer.at("kvs").items().stream().findFirst().orElse(new EtcdJson(null));
  }

  private static @Nullable PolicyVersion readable(EtcdJson entry) {
    try {
      return PolicyVersion.from(PolicyVersion.parse(entry.at("value").bytes()));
    } catch (IOException e) {
      return null;
    }
  }

  private String pointerKey() {
    return prefix + "current";
  }

  private String key(String kind, long number) {
    return prefix + kind + String.format(Locale.ROOT, "/%010d", number);
  }

  private static IOException crowded() {
    return new IOException("other writers won " + MAX_TRIES + " times running; try again");
  }
}
