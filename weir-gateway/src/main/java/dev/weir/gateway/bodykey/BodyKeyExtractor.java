package dev.weir.gateway.bodykey;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.coding.BoundedInflater;
import dev.weir.gateway.coding.ContentEncoding;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderNames;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a route's keys from bodies.
 *
 * <p>Weir cannot know how the backend will read a body, and many ignore what its headers say. So it
 * is read in every way that one might: as it came and inflated, in the charset that it seems to
 * have and the one that it declares, as JSON and as either kind of form. Readings that make no
 * sense find nothing. If the others disagree, the engine trusts none.
 */
public final class BodyKeyExtractor {
  static final char BYTE_ORDER_MARK = 0xFEFF;

  private static final int MAX_QUICK_BYTES = 8192;
  private static final HeaderParameters CHARSET = new HeaderParameters("charset");
  private static final HeaderParameters BOUNDARY = new HeaderParameters("boundary");

  private final List<BodyKeyField> wanted;

  public BodyKeyExtractor(List<String> pointers) {
    wanted = pointers.stream().map(BodyKeyField::at).toList();
  }

  /** Whether even a crafted body like this one is read quickly enough for an event loop. */
  public static boolean isQuick(HeaderList headers, byte[] body) {
    return body.length <= MAX_QUICK_BYTES
        && ContentEncoding.of(headers) == ContentEncoding.IDENTITY;
  }

  /** The values to give the engine for a body that cannot be read. */
  public Map<String, List<String>> unclear() {
    ParsedBodyFieldValues found = new ParsedBodyFieldValues(wanted);
    found.doubtAll();
    return found.values();
  }

  /**
   * Each pointer's values, or null if the body inflates to more than {@code maxBytes}.
   *
   * @param target the request's, since many backends read its query and a form as one
   */
  public @Nullable Map<String, List<String>> read(
      String target, HeaderList headers, byte[] body, long maxBytes) {
    ParsedBodyFieldValues found = new ParsedBodyFieldValues(wanted);
    String type = String.join(";", headers.getAll(HeaderNames.CONTENT_TYPE));
    ContentEncoding coding = ContentEncoding.of(headers);
    if (coding == ContentEncoding.UNREADABLE) {
      return unclear();
    }
    if (coding != ContentEncoding.IDENTITY) {
      ByteArrayOutputStream plain = new ByteArrayOutputStream();
      try (BoundedInflater inflation =
          new BoundedInflater(
              coding, maxBytes, part -> plain.writeBytes(ByteBufUtil.getBytes(part)))) {
        inflation.add(Unpooled.wrappedBuffer(body));
        if (inflation.isTooLarge()) {
          return null;
        }
        if (inflation.isCorrupt() && plain.size() > 0) {
          found.doubtAll();
        }
      }
      read(plain.toByteArray(), type, found);
    }
    read(body, type, found);
    int query = target.indexOf('?');
    if (query >= 0) {
      FormFieldParser.read(target.substring(query + 1), UTF_8, found);
    }
    return found.values();
  }

  private static void read(byte[] body, String type, ParsedBodyFieldValues found) {
    Set<String> declared = CHARSET.in(type);
    Set<String> boundaries = BOUNDARY.in(type);
    if (declared.size() > 1 || boundaries.size() > 1) {
      found.doubtAll();
      return;
    }
    Set<Charset> charsets = new LinkedHashSet<>(List.of(UTF_8, apparentCharset(body)));
    try {
      declared.forEach(name -> charsets.add(Charset.forName(name)));
    } catch (IllegalArgumentException unknown) {
      found.doubtAll();
      return;
    }
    for (Charset charset : charsets) {
      String text = new String(body, charset);
      if (!text.isEmpty() && text.charAt(0) == BYTE_ORDER_MARK) {
        text = text.substring(1);
      }
      // Wide text that is read as narrow is no JSON, though it may start like some.
      if (!text.startsWith("\0", 1)) {
        JsonFieldParser.read(text, found);
      }
      FormFieldParser.read(text, charset, found);
      for (String boundary : boundaries) {
        MultipartFieldParser.read(text, boundary, found);
      }
    }
  }

  /** By a byte order mark, or the zeros around a first character that is ASCII, as JSON's is. */
  private static Charset apparentCharset(byte[] body) {
    if (body.length < 4) {
      return UTF_8;
    } else if (body[0] == 0 && body[1] == 0) {
      return Charset.forName("UTF-32BE");
    } else if (body[2] == 0 && body[3] == 0) {
      return Charset.forName("UTF-32LE");
    } else if (body[0] == 0 || body[0] == (byte) 0xFE) {
      return UTF_16BE;
    }
    return body[1] == 0 || body[0] == (byte) 0xFF ? UTF_16LE : UTF_8;
  }
}
