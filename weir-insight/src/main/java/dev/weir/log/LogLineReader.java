package dev.weir.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.zip.GZIPInputStream;

/**
 * A stream's lines, one char for each byte, as ranges of a shared string. {@code BufferedReader}
 * would copy every line and hold one of any length.
 */
final class LogLineReader {
  static final int MAX_LENGTH = 128 * 1024;

  private static final int CHUNK = 32 * 1024;
  private static final int KEPT_OF_LONG = 200;

  private final InputStream in;
  private byte[] chunk = new byte[CHUNK];
  private String text = "";
  private int start;
  private int end;
  private int next;
  private long number;
  private boolean tooLong;
  private boolean afterReturn;
  private boolean ended;

  /** Where the next of each line ending is, or the text's length; stale if before {@code next}. */
  private int feedAt = -1;

  private int returnAt = -1;

  LogLineReader(InputStream bytes) throws IOException {
    PushbackInputStream source =
        new PushbackInputStream(bytes, 2) {
          // Without this, gzip stops at the end of a member when a pipe happens to be empty.
          @Override
          public int available() {
            return 1;
          }
        };
    byte[] magic = source.readNBytes(2);
    source.unread(magic);
    boolean gzip = magic.length == 2 && magic[0] == 0x1f && magic[1] == (byte) 0x8b;
    in = gzip ? new GZIPInputStream(source, CHUNK) : source;
  }

  /** Moves to the next line, which ends at LF, CR, CRLF or the end of the stream. */
  boolean advance() throws IOException {
    tooLong = false;
    while (true) {
      if (afterReturn && next < text.length()) {
        next += text.charAt(next) == '\n' ? 1 : 0;
        afterReturn = false;
      }
      feedAt = feedAt < next ? find('\n') : feedAt;
      returnAt = returnAt < next ? find('\r') : returnAt;
      int stop = Math.min(feedAt, returnAt);
      tooLong |= stop - next > MAX_LENGTH;
      if (stop == text.length() && !ended) {
        fill();
        continue;
      }
      if (next == text.length() && !tooLong) {
        return false;
      }
      start = next;
      end = stop;
      next = Math.min(stop + 1, text.length());
      afterReturn = returnAt < feedAt;
      number++;
      return true;
    }
  }

  private int find(char ending) {
    int at = text.indexOf(ending, next);
    return at < 0 ? text.length() : at;
  }

  /** Reads on, keeping the unfinished line, or only its beginning once it is too long. */
  private void fill() throws IOException {
    int kept = Math.min(text.length() - next, tooLong ? KEPT_OF_LONG : Integer.MAX_VALUE);
    byte[] filled = kept + CHUNK / 2 > chunk.length ? new byte[2 * kept] : chunk;
    System.arraycopy(chunk, next, filled, 0, kept);
    chunk = filled;
    int count = in.read(chunk, kept, chunk.length - kept);
    ended = count < 0;
    text = new String(chunk, 0, kept + Math.max(count, 0), ISO_8859_1);
    next = 0;
    feedAt = -1;
    returnAt = -1;
  }

  String text() {
    return text;
  }

  int start() {
    return start;
  }

  int end() {
    return end;
  }

  /** The line's number, from 1. */
  long number() {
    return number;
  }

  boolean isTooLong() {
    return tooLong;
  }
}
