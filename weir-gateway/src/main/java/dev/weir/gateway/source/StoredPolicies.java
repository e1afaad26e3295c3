package dev.weir.gateway.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.loader.section.InstalledProviders;
import dev.weir.plugin.policy.PolicyStore;
import dev.weir.plugin.policy.PolicyStoreProvider;
import dev.weir.plugin.policy.PolicyStoreSettings;
import dev.weir.request.Sha256;
import dev.weir.time.Clock;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The versions under one prefix of a policy store. {@code texts/N} and {@code versions/N} never
 * change, and one transaction writes both and moves {@code current}, so a reader never meets half
 * of a push. Thread-safe.
 */
public final class StoredPolicies implements AutoCloseable {
  /** Small enough for one write to the usual coordination services. */
  public static final int MAX_BYTES = 1 << 20;

  public static final int MAX_VERSIONS = 100;

  /** Each lost race is someone else's push, so only a crowd of pushers reaches this. */
  private static final int MAX_TRIES = 100;

  /** Stores cap the size of a transaction. What is left over goes with the next push. */
  private static final int MAX_DROPPED = 16;

  /**
   * The key {@code current}, as it was read.
   *
   * @param version null if nothing has been pushed, or the key is damaged
   * @param latest the highest number that was ever given out; 0 if the key does not say, and -1 if
   *     a newer Weir wrote it
   * @param revision the store's revision of the key; 0 if it does not exist
   */
  record VersionPointer(
      @Nullable PolicyVersion version, @Nullable String fault, long latest, long revision) {
    long number() {
      return version == null ? 0 : version.number();
    }
  }

  /** A move of the pointer, from and to the same version if there was nothing to change. */
  public record PointerMove(@Nullable PolicyVersion from, PolicyVersion to) {
    public boolean changed() {
      return !to.equals(from);
    }
  }

  private final PolicyStore store;
  private final String name;
  private final String prefix;
  private final Clock clock;

  /** Opens the store that the first endpoint's scheme chooses, and does not wait for it. */
  public StoredPolicies(PolicyStoreSettings settings, Clock clock) throws IOException {
    PolicyStoreProvider provider =
        InstalledProviders.require(
            PolicyStoreProvider.class, settings.endpoints().get(0).toString());
    name = provider.name();
    if (!String.valueOf(name).matches("[a-z][a-z0-9]{0,63}")) {
      throw new IOException(
          provider.getClass().getName() + " needs a name of lower-case letters and digits");
    }
    store = provider.open(settings);
    prefix = settings.prefix() + "/";
    this.clock = clock;
  }

  /** The kind of store. */
  public String name() {
    return name;
  }

  /**
   * Stores a text as the next version and makes it current, unless it is the current text.
   *
   * @param base the number that must be current, where 0 is none; null to follow any
   * @throws PolicyConflictException if another is
   */
  public PointerMove push(String text, @Nullable Long base)
      throws IOException, PolicyRejectedException {
    if (text.getBytes(UTF_8).length > MAX_BYTES) {
      throw new PolicyRejectedException(
          "a policy in " + name + " may be at most " + (MAX_BYTES >> 20) + "MB");
    }
    VersionPointer first = pointer();
    VersionPointer pointer = first;
    for (int tries = 0; tries < MAX_TRIES; tries++, pointer = pointer()) {
      PolicyVersion now = pointer.version();
      // This also finds our own push, if its response was lost and another member was asked.
      if (now != null && now.hash().equals(PolicyVersion.hashOf(text)) && isWhole(now)) {
        return new PointerMove(first.version(), now);
      }
      if (base != null && base != pointer.number()) {
        throw new PolicyConflictException(
            "version " + pointer.number() + " is current in " + name + ", not " + base);
      }
      PolicyVersion next = PolicyVersion.of(latest(pointer) + 1, text, clock);
      Map<String, String> puts =
          Map.of(
              key("texts", next.number()),
              text,
              key("versions", next.number()),
              next.stored().json());
      // The version that was current stays, however old, so that there is a way back.
      long current = pointer.number();
      List<Long> dropped =
          numbers().stream()
              .filter(old -> old <= next.number() - MAX_VERSIONS && old != current)
              .limit(MAX_DROPPED)
              .toList();
      if (point(pointer, next, next.number(), puts, dropped)) {
        return new PointerMove(now, next);
      }
    }
    throw crowded();
  }

  /** Makes an earlier version current; null if there is none with this number. */
  public @Nullable PointerMove rollBack(long number) throws IOException {
    VersionPointer first = pointer();
    VersionPointer pointer = first;
    for (int tries = 0; tries < MAX_TRIES; tries++, pointer = pointer()) {
      SavedPolicy saved = version(number);
      if (saved == null) {
        return null;
      }
      if (saved.version().equals(pointer.version())
          || point(pointer, saved.version(), latest(pointer), Map.of(), List.of())) {
        return new PointerMove(first.version(), saved.version());
      }
    }
    throw crowded();
  }

  /** Takes back a move that is still the last, and deletes the version if it made one. */
  void undo(PointerMove move, boolean pushed) throws IOException {
    VersionPointer pointer = pointer();
    if (move.changed() && move.from() != null && move.to().equals(pointer.version())) {
      point(
          pointer,
          move.from(),
          pointer.latest(),
          Map.of(),
          pushed ? List.of(move.to().number()) : List.of());
    }
  }

  /** The number of the current version; 0 if there is none. */
  public long current() throws IOException {
    return pointer().number();
  }

  /** Newest first. A damaged entry is left out, so that it cannot hide the way back. */
  public List<PolicyVersion> versions() throws IOException {
    return store.list(prefix + "versions/").stream()
        .map(StoredPolicies::readable)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparingLong(PolicyVersion::number).reversed())
        .toList();
  }

  /** Null if there is no such version. */
  public @Nullable SavedPolicy version(long number) throws IOException {
    PolicyVersion version = readable(store.get(key("versions", number)));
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
    PolicyStore.Entry entry = store.get(key);
    byte[] text = entry == null ? new byte[0] : entry.value();
    return Sha256.hex(text).equals(version.hash())
        ? PolicyContent.of(new String(text, UTF_8), version)
        : PolicyContent.fault(
            key + " in " + name + " does not match its SHA-256; push the policy again");
  }

  VersionPointer pointer() throws IOException {
    PolicyStore.Entry entry = store.get(pointerKey());
    if (entry == null) {
      String fault =
          name + " has no policy under " + prefix + "; store one with 'weir policy push'";
      return new VersionPointer(null, fault, 0, 0);
    }
    try {
      Map<?, ?> members = PolicyVersion.parse(entry.value());
      PolicyVersion version = PolicyVersion.from(members);
      long latest = members.get("latest") instanceof Number number ? number.longValue() : 0;
      return new VersionPointer(version, null, latest, entry.revision());
    } catch (IOException e) {
      long latest = e instanceof PolicyVersion.NewerFormatException ? -1 : 0;
      String fault = pointerKey() + " in " + name + " " + e.getMessage();
      return new VersionPointer(null, fault, latest, entry.revision());
    }
  }

  void awaitChange(VersionPointer seen) throws IOException, InterruptedException {
    store.awaitChange(pointerKey(), seen.revision());
  }

  @Override
  public void close() {
    store.close();
  }

  /** Where the pointer is gone or damaged, the history says which numbers are taken. */
  private long latest(VersionPointer pointer) throws IOException {
    if (pointer.latest() < 0) {
      throw new IOException(pointer.fault());
    }
    if (pointer.latest() > 0) {
      return pointer.latest();
    }
    return numbers().stream().max(Long::compare).orElse(0L);
  }

  /** The numbers in the history, damaged entries included, from the lowest. */
  private List<Long> numbers() throws IOException {
    String versions = prefix + "versions/";
    return store.list(versions).stream()
        .map(entry -> entry.key().substring(versions.length()))
        .filter(number -> number.matches("[0-9]{10}"))
        .map(Long::valueOf)
        .sorted()
        .toList();
  }

  private boolean isWhole(PolicyVersion version) throws IOException {
    return read(version).fault() == null;
  }

  /** Moves the pointer, with these writes and without these versions. False if it had moved. */
  private boolean point(
      VersionPointer from,
      PolicyVersion to,
      long latest,
      Map<String, String> puts,
      List<Long> dropped)
      throws IOException {
    Map<String, String> all = new HashMap<>(puts);
    all.put(pointerKey(), to.stored().with("latest", latest).json());
    List<String> deletes =
        dropped.stream()
            .flatMap(number -> Stream.of(key("texts", number), key("versions", number)))
            .toList();
    return store.commit(pointerKey(), from.revision(), all, deletes);
  }

  private static @Nullable PolicyVersion readable(PolicyStore.@Nullable Entry entry) {
    try {
      return entry == null ? null : PolicyVersion.from(PolicyVersion.parse(entry.value()));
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
