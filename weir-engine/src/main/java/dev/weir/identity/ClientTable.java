package dev.weir.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.Rate;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A database's clients, in flat arrays with no object for any of them. One thread fills it, and
 * once it has gone to {@link ClientIdentitySources#setTable} it is only read.
 *
 * <p>Clients and keys are numbered as they come. Each has an open-addressed index of those numbers
 * plus one, at most half full. A key is the first 128 bits of its SHA-256.
 */
public final class ClientTable {
  /** A row takes 256 bytes while a table is read beside the one that it replaces. */
  public static final int MAX_ROWS =
      (int) Math.min(5_000_000, Runtime.getRuntime().maxMemory() / 256);

  private static final int MAX_NAME_BYTES = 256;
  private static final int MAX_WEIGHT = 1_000_000;
  private static final int MAX_PRIORITY = 1_000_000;
  private static final int NO_PRIORITY = Integer.MIN_VALUE;
  private static final int FIRST_SIZE = 16;

  /**
   * One row. Null stands for a value that it does not give.
   *
   * @param keyHash a SHA-256
   */
  @SuppressWarnings("ArrayRecordComponent") // Rows are not compared.
  public record ClientRow(
      String name,
      @Nullable String plan,
      @Nullable Long baseLimit,
      @Nullable Double weight,
      @Nullable Long priority,
      byte @Nullable [] keyHash) {}

  private final KeyHashSeed seed = KeyHashSeed.random();
  private final List<String> planNames = new ArrayList<>();
  private final Map<String, Integer> planNumbers = new HashMap<>();

  private int clients;
  private int[] byName = new int[FIRST_SIZE];
  private byte[] names = new byte[FIRST_SIZE];
  private int[] nameEnds = new int[FIRST_SIZE];

  // Each of these three is negative where no row has given it.
  private int[] plans = new int[FIRST_SIZE];
  private long[] baseLimits = new long[FIRST_SIZE];
  private double[] weights = new double[FIRST_SIZE];

  private int[] priorities = new int[FIRST_SIZE];

  private int keys;
  private int[] byKey = new int[FIRST_SIZE];
  private long[] keyHalves = new long[2 * FIRST_SIZE];
  private int[] owners = new int[FIRST_SIZE];

  public int clients() {
    return clients;
  }

  /**
   * Adds a client, or more to one that an earlier row named.
   *
   * @throws IllegalArgumentException for a bad row, of which nothing is added
   */
  public void add(ClientRow row) {
    byte[] name = row.name.getBytes(UTF_8);
    check(name.length <= MAX_NAME_BYTES, "client_id is over 256 bytes");
    check(
        row.baseLimit == null || (row.baseLimit >= 0 && row.baseLimit <= Rate.MAX_COUNT),
        "base_limit is not from 0 to 1000000000000");
    check(
        row.weight == null || (row.weight > 0 && row.weight <= MAX_WEIGHT),
        "weight is not above 0 and at most 1000000");
    check(
        row.priority == null || (row.priority >= -MAX_PRIORITY && row.priority <= MAX_PRIORITY),
        "priority is not from -1000000 to 1000000");
    int slot = slotOfName(row.name, name);
    int client = byName[slot] - 1;
    int owner = row.keyHash == null ? -1 : ownerOf(row.keyHash);
    check(owner < 0 || owner == client, "another client has its key");
    if (client < 0) {
      client = addClient(slot, name);
    } else {
      check(
          agrees(row, client),
          "an earlier row gives it another plan, base_limit, weight or priority");
    }
    if (row.plan != null) {
      plans[client] = planNumbers.computeIfAbsent(row.plan, this::addPlan);
    }
    baseLimits[client] = Objects.requireNonNullElse(row.baseLimit, baseLimits[client]);
    weights[client] = Objects.requireNonNullElse(row.weight, weights[client]);
    if (row.priority != null) {
      priorities[client] = row.priority.intValue();
    }
    if (row.keyHash != null && owner < 0) {
      addKey(ByteBuffer.wrap(row.keyHash), client);
    }
  }

  /** Lets go of the room that was kept for more rows. */
  public void trim() {
    names = Arrays.copyOf(names, nameStart(clients));
    resizeClients(clients);
    resizeKeys(keys);
  }

  /** Writes rows that {@link #readFrom} turns into an equal table. Saved files hold this form. */
  public void writeTo(DataOutput out) throws IOException {
    out.writeInt(clients);
    for (int client = 0; client < clients; client++) {
      out.writeUTF(name(client));
      out.writeUTF(Objects.requireNonNullElse(plan(client), ""));
      out.writeLong(baseLimit(client));
      out.writeDouble(weight(client));
      out.writeInt(priority(client));
    }
    out.writeInt(keys);
    for (int key = 0; key < keys; key++) {
      out.writeLong(keyHalves[2 * key]);
      out.writeLong(keyHalves[2 * key + 1]);
      out.writeInt(owners[key]);
    }
  }

  /**
   * The table that {@link #writeTo} wrote.
   *
   * @throws IllegalArgumentException for a bad row
   */
  public static ClientTable readFrom(DataInput in) throws IOException {
    ClientTable table = new ClientTable();
    for (int left = in.readInt(); left > 0; left--) {
      String name = in.readUTF();
      String plan = in.readUTF();
      long baseLimit = in.readLong();
      table.add(
          new ClientRow(
              name,
              plan.isEmpty() ? null : plan,
              baseLimit < 0 ? null : baseLimit,
              in.readDouble(),
              (long) in.readInt(),
              null));
    }
    byte[] hash = new byte[2 * Long.BYTES];
    for (int left = in.readInt(); left > 0; left--) {
      in.readFully(hash);
      int owner = in.readInt();
      check(owner >= 0 && owner < table.clients, "a key has no client");
      table.addKey(ByteBuffer.wrap(hash), owner);
    }
    table.trim();
    return table;
  }

  /** The number of the client with this name, or -1. */
  int find(String name) {
    return byName[slotOfName(name, name.getBytes(UTF_8))] - 1;
  }

  /** The number of the client with this key, or -1. */
  int ownerOf(byte[] keyHash) {
    ByteBuffer hash = ByteBuffer.wrap(keyHash);
    int key = byKey[slotOfKey(hash.getLong(), hash.getLong())] - 1;
    return key < 0 ? -1 : owners[key];
  }

  String name(int client) {
    return new String(names, nameStart(client), nameEnds[client] - nameStart(client), UTF_8);
  }

  @Nullable String plan(int client) {
    return plans[client] < 0 ? null : planNames.get(plans[client]);
  }

  /** Negative for none. */
  long baseLimit(int client) {
    return baseLimits[client];
  }

  double weight(int client) {
    return weights[client] < 0 ? 1 : weights[client];
  }

  int priority(int client) {
    return priorities[client] == NO_PRIORITY ? 0 : priorities[client];
  }

  private boolean agrees(ClientRow row, int client) {
    return (row.plan == null || plans[client] < 0 || row.plan.equals(plan(client)))
        && (row.baseLimit == null || baseLimits[client] < 0 || row.baseLimit == baseLimits[client])
        && (row.weight == null || weights[client] < 0 || row.weight == weights[client])
        && (row.priority == null
            || priorities[client] == NO_PRIORITY
            || row.priority == priorities[client]);
  }

  private int addPlan(String plan) {
    planNames.add(plan);
    return planNames.size() - 1;
  }

  private int addClient(int slot, byte[] name) {
    int client = clients++;
    if (client == plans.length) {
      resizeClients(grown(client));
    }
    int start = nameStart(client);
    nameEnds[client] = start + name.length;
    if (nameEnds[client] > names.length) {
      names = Arrays.copyOf(names, grown(nameEnds[client]));
    }
    System.arraycopy(name, 0, names, start, name.length);
    plans[client] = -1;
    baseLimits[client] = -1;
    weights[client] = -1;
    priorities[client] = NO_PRIORITY;
    byName[slot] = clients;
    if (clients > byName.length / 2) {
      byName = new int[2 * byName.length];
      for (int i = 0; i < clients; i++) {
        String each = name(i);
        byName[slotOfName(each, each.getBytes(UTF_8))] = i + 1;
      }
    }
    return client;
  }

  private void addKey(ByteBuffer hash, int client) {
    int key = keys++;
    if (key == owners.length) {
      resizeKeys(grown(key));
    }
    keyHalves[2 * key] = hash.getLong();
    keyHalves[2 * key + 1] = hash.getLong();
    owners[key] = client;
    boolean crowded = keys > byKey.length / 2;
    if (crowded) {
      byKey = new int[2 * byKey.length];
    }
    for (int i = crowded ? 0 : key; i < keys; i++) {
      byKey[slotOfKey(keyHalves[2 * i], keyHalves[2 * i + 1])] = i + 1;
    }
  }

  /** Where the name is, or where it would go. */
  private int slotOfName(String text, byte[] name) {
    int mask = byName.length - 1;
    int slot = (int) seed.hash(0, 0, text) & mask;
    while (byName[slot] != 0 && !hasName(byName[slot] - 1, name)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private boolean hasName(int client, byte[] name) {
    return Arrays.equals(names, nameStart(client), nameEnds[client], name, 0, name.length);
  }

  private int slotOfKey(long first, long second) {
    int mask = byKey.length - 1;
    int slot = (int) seed.hash(first, second, "") & mask;
    while (byKey[slot] != 0
        && (keyHalves[2 * byKey[slot] - 2] != first || keyHalves[2 * byKey[slot] - 1] != second)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private int nameStart(int client) {
    return client == 0 ? 0 : nameEnds[client - 1];
  }

  private void resizeClients(int size) {
    nameEnds = Arrays.copyOf(nameEnds, size);
    plans = Arrays.copyOf(plans, size);
    baseLimits = Arrays.copyOf(baseLimits, size);
    weights = Arrays.copyOf(weights, size);
    priorities = Arrays.copyOf(priorities, size);
  }

  private void resizeKeys(int size) {
    keyHalves = Arrays.copyOf(keyHalves, 2 * size);
    owners = Arrays.copyOf(owners, size);
  }

  private static int grown(int size) {
    return size + size / 2 + FIRST_SIZE;
  }

  private static void check(boolean good, String fault) {
    if (!good) {
      throw new IllegalArgumentException(fault);
    }
  }
}
