package dev.weir.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.engine.limit.LimitState;
import dev.weir.limit.Algorithm;
import dev.weir.limit.CounterSnapshots;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.Period;
import dev.weir.time.Clock;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * One limit's file: the line {@code weir-state VERSION}, the basis, the seed, the tables as {@link
 * CounterSnapshots} writes them, and a CRC-32C of all that. The way that keys are hashed is a part
 * of it.
 */
final class LimitFileFormat {
  /** The file is not one that Weir wrote. */
  static final class DamagedLimitFileException extends Exception {
    private static final long serialVersionUID = 1;

    DamagedLimitFileException(String fault) {
      super(fault);
    }
  }

  /** A later version of Weir wrote the file. */
  static final class NewerLimitFileException extends Exception {
    private static final long serialVersionUID = 1;
  }

  private static final int VERSION = 1;
  private static final String FIRST_LINE = "weir-state " + VERSION + "\n";
  private static final Pattern ANY_FIRST_LINE = Pattern.compile("weir-state ([1-9]\\d{0,3})\n");
  private static final int BUFFER_BYTES = 1 << 16;

  private LimitFileFormat() {}

  static void write(LimitState counts, OutputStream file) throws IOException {
    CRC32C sum = new CRC32C();
    DataOutputStream out =
        new DataOutputStream(
            new CheckedOutputStream(new BufferedOutputStream(file, BUFFER_BYTES), sum));
    LimitState.CountingRule countingRule = counts.countingRule();
    out.writeBytes(FIRST_LINE);
    out.writeUTF(countingRule.algorithm().label());
    out.writeUTF(countingRule.keyedBy());
    out.writeUTF(countingRule.zone().getId());
    out.writeLong(countingRule.period().nanos());
    out.writeInt(countingRule.period().months());
    out.writeLong(counts.seed().first());
    out.writeLong(counts.seed().second());
    CounterSnapshots.save(counts.tables(), out);
    out.writeInt((int) sum.getValue());
    out.flush();
  }

  /** Reads from the start, and believes nothing in the file before its checksum has held. */
  static LimitState read(FileChannel file, Clock clock)
      throws IOException, DamagedLimitFileException, NewerLimitFileException {
    Matcher line = ANY_FIRST_LINE.matcher(new String(from(file, 0).readNBytes(16), ISO_8859_1));
    if (!line.lookingAt()) {
      throw new DamagedLimitFileException(
          file.size() == 0 ? "it is empty" : "it is not a state file");
    }
    if (Integer.parseInt(line.group(1)) > VERSION) {
      throw new NewerLimitFileException();
    }
    checkSum(file);
    DataInputStream in = from(file, FIRST_LINE.length());
    String label = in.readUTF();
    Algorithm algorithm =
        Arrays.stream(Algorithm.values())
            .filter(each -> each.label().equals(label))
            .findFirst()
            .orElseThrow(NewerLimitFileException::new);
    LimitState.CountingRule countingRule =
        new LimitState.CountingRule(
            algorithm, in.readUTF(), zone(in.readUTF()), new Period(in.readLong(), in.readInt()));
    KeyHashSeed seed = new KeyHashSeed(in.readLong(), in.readLong());
    return new LimitState(
        countingRule, seed, CounterSnapshots.restore(in, algorithm, countingRule.zone(), clock));
  }

  private static ZoneId zone(String id) throws DamagedLimitFileException {
    try {
      return ZoneId.of(id);
    } catch (DateTimeException e) {
      throw new DamagedLimitFileException("this Java does not know its timezone");
    }
  }

  private static void checkSum(FileChannel file) throws IOException, DamagedLimitFileException {
    CRC32C sum = new CRC32C();
    InputStream in = from(file, 0);
    for (long left = file.size() - Integer.BYTES; left > 0; left -= BUFFER_BYTES) {
      sum.update(in.readNBytes((int) Math.min(left, BUFFER_BYTES)));
    }
    byte[] last = in.readNBytes(Integer.BYTES);
    if (last.length < Integer.BYTES || ByteBuffer.wrap(last).getInt() != (int) sum.getValue()) {
      throw new DamagedLimitFileException("it is cut short or altered");
    }
  }

  private static DataInputStream from(FileChannel file, long position) throws IOException {
    return new DataInputStream(
        new BufferedInputStream(Channels.newInputStream(file.position(position))));
  }
}
