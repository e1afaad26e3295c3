package dev.weir.gateway.usage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonPointer;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamContext;
import tools.jackson.core.async.ByteArrayFeeder;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * Reads the amounts at some pointers from JSON documents that follow one another.
 *
 * <p>The parser gets only an outline: containers deeper than any pointer arrive empty, and long
 * strings as {@code "?"}. It would otherwise hold each string whole, and give up at a depth that a
 * client can often reach by having its own JSON echoed.
 */
final class JsonPointerScanner {
  static final int MAX_TOKEN_BYTES = 256;

  private static final int BATCH_BYTES = 1024;
  private static final long ABSENT = -2;
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private final JsonPointer[] pointers;
  private final int maxDepth;
  private final long[] amounts;

  /** What the document that is being read has said so far. */
  private final long[] pending;

  /** Room for a batch, and for a last string whose every byte is replaced by three. */
  private final byte[] outline = new byte[BATCH_BYTES + 3 * MAX_TOKEN_BYTES + 8];

  private int size;
  private @Nullable JsonParser parser;
  private long depth;
  private boolean inString;
  private boolean escaped;
  private boolean broken;

  /** The length of the string, number or word that is being read. */
  private int tokenBytes;

  JsonPointerScanner(JsonPointer[] pointers) {
    this.pointers = pointers;
    this.maxDepth = 1 + Arrays.stream(pointers).mapToInt(JsonPointerScanner::steps).max().orElse(0);
    this.amounts = new long[pointers.length];
    this.pending = new long[pointers.length];
    Arrays.fill(amounts, UsageAmountParser.UNKNOWN);
    Arrays.fill(pending, ABSENT);
  }

  private static int steps(JsonPointer pointer) {
    return pointer.matches() ? 0 : 1 + steps(pointer.tail());
  }

  long amount(int pointer) {
    return amounts[pointer];
  }

  /** Whether the document cannot go on past a line's end. */
  boolean endsWithLine() {
    return broken || inString;
  }

  /** Forgets an unfinished document. */
  void reset() {
    if (parser != null && (broken || inString || depth > 0)) {
      parser.close();
      parser = null;
    }
    Arrays.fill(pending, ABSENT);
    size = 0;
    depth = 0;
    tokenBytes = 0;
    inString = false;
    escaped = false;
    broken = false;
  }

  void add(byte next) {
    if (inString) {
      addToString(next);
    } else if (!broken && (next < 0 || next > ' ')) {
      addToStructure(next);
    }
  }

  /** A string is gathered past the outline's end, and joins it once it is whole. */
  private void addToString(byte next) {
    if (next == '"' && !escaped) {
      inString = false;
      if (depth <= maxDepth) {
        endString();
      }
      tokenBytes = 0;
    } else if (tokenBytes <= MAX_TOKEN_BYTES) {
      outline[size + 1 + tokenBytes++] = next;
    }
    escaped = next == '\\' && !escaped;
  }

  /** Decoding repairs a character that a model's token has cut in two. */
  private void endString() {
    String text =
        tokenBytes > MAX_TOKEN_BYTES ? "?" : new String(outline, size + 1, tokenBytes, UTF_8);
    byte[] bytes = text.getBytes(UTF_8);
    outline[size++] = '"';
    System.arraycopy(bytes, 0, outline, size, bytes.length);
    size += bytes.length;
    keep((byte) '"');
  }

  private void addToStructure(byte next) {
    boolean opens = next == '{' || next == '[';
    boolean closes = next == '}' || next == ']';
    tokenBytes = opens || closes || next == ',' || next == '"' ? 0 : tokenBytes + 1;
    if ((depth == 0 && !opens) || tokenBytes > MAX_TOKEN_BYTES) {
      broken = true;
    } else if (next == '"') {
      inString = true;
    } else {
      depth -= closes ? 1 : 0;
      if (depth <= maxDepth) {
        keep(next);
      }
      depth += opens ? 1 : 0;
      if (depth == 0 && size > 0) {
        parse();
      }
    }
  }

  private void keep(byte next) {
    outline[size++] = next;
    if (size >= BATCH_BYTES) {
      parse();
    }
  }

  private void parse() {
    if (parser == null) {
      parser = JSON.createNonBlockingByteArrayParser(ObjectReadContext.empty());
    }
    try {
      ((ByteArrayFeeder) parser.nonBlockingInputFeeder()).feedInput(outline, 0, size);
      while (parser.nextToken() != JsonToken.NOT_AVAILABLE) {
        onToken(parser);
      }
    } catch (JacksonException e) {
      broken = true;
    }
    size = 0;
  }

  private void onToken(JsonParser at) {
    JsonToken token = at.currentToken();
    TokenStreamContext place = at.streamReadContext();
    for (int i = 0; i < pointers.length; i++) {
      if (place.inRoot()) {
        amounts[i] = pending[i] == ABSENT ? amounts[i] : pending[i];
        pending[i] = ABSENT;
      } else if (token.isScalarValue()
          && token != JsonToken.VALUE_NULL
          && isAt(pointers[i], place)) {
        pending[i] = UsageAmountParser.parse(at.getString());
      }
    }
  }

  /** Some servers stream their events as one array, so its items count as documents too. */
  private static boolean isAt(JsonPointer pointer, TokenStreamContext place) {
    TokenStreamContext top = climb(pointer, place);
    return top != null && (top.inRoot() || (top.inArray() && top.getParent().inRoot()));
  }

  /** The place from which the pointer leads to this one, if there is any. */
  private static @Nullable TokenStreamContext climb(JsonPointer pointer, TokenStreamContext place) {
    if (pointer.matches()) {
      return place;
    }
    TokenStreamContext step = climb(pointer.tail(), place);
    if (step == null || step.inRoot()) {
      return null;
    }
    boolean same =
        step.inArray()
            ? pointer.matchesElement(step.getCurrentIndex())
            : pointer.matchesProperty(step.currentName());
    return same ? step.getParent() : null;
  }
}
