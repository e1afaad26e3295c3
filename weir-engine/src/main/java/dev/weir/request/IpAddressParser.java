package dev.weir.request;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Addresses as text. The JDK's parser is of no use here: it asks DNS about what it cannot read. */
final class IpAddressParser {
  private static final int GROUPS = 8;

  private IpAddressParser() {}

  static @Nullable IpAddress bare(CharSequence text, int start, int end) {
    long v4 = v4(text, start, end);
    return v4 >= 0 ? IpAddress.v4(v4) : v6(text, start, end);
  }

  static @Nullable IpAddress decorated(CharSequence text, int start, int end) {
    while (start < end && text.charAt(start) <= ' ') {
      start++;
    }
    while (start < end && text.charAt(end - 1) <= ' ') {
      end--;
    }
    if (start < end && text.charAt(start) == '[') {
      int close = find(text, ']', start, end);
      return close < end && isPortOrNothing(text, close + 1, end)
          ? bare(text, start + 1, find(text, '%', start, close))
          : null;
    }
    int colon = find(text, ':', start, end);
    long v4 = v4(text, start, colon);
    if (v4 >= 0) {
      return isPortOrNothing(text, colon, end) ? IpAddress.v4(v4) : null;
    }
    return v6(text, start, find(text, '%', start, end));
  }

  private static boolean isPortOrNothing(CharSequence text, int start, int end) {
    for (int i = start + 1; i < end; i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return start == end || text.charAt(start) == ':';
  }

  /** The 32 bits, or -1. A leading zero is refused because some programs read it as octal. */
  private static long v4(CharSequence text, int start, int end) {
    long bits = 0;
    int dots = 0;
    int octet = -1;
    for (int i = start; i < end; i++) {
      char c = text.charAt(i);
      if (c == '.' && octet >= 0) {
        bits = bits << 8 | octet;
        octet = -1;
        dots++;
      } else if (c >= '0' && c <= '9' && octet != 0) {
        octet = Math.max(octet, 0) * 10 + c - '0';
        if (octet > 255) {
          return -1;
        }
      } else {
        return -1;
      }
    }
    return dots == 3 && octet >= 0 ? bits << 8 | octet : -1;
  }

  private static @Nullable IpAddress v6(CharSequence text, int start, int end) {
    int[] groups = new int[GROUPS];
    int count = 0;
    int gap = -1;
    int at = start;
    if (end - start >= 2 && text.charAt(start) == ':' && text.charAt(start + 1) == ':') {
      gap = 0;
      at += 2;
    }
    while (at < end) {
      int stop = find(text, ':', at, end);
      long v4 = stop == end && count <= GROUPS - 2 ? v4(text, at, end) : -1;
      int group = group(text, at, stop);
      if (v4 >= 0) {
        groups[count++] = (int) (v4 >> 16);
        groups[count++] = (int) (v4 & 0xffff);
      } else if (stop == at && gap < 0 && count > 0) {
        gap = count;
      } else if (group >= 0 && count < GROUPS && stop != end - 1) {
        groups[count++] = group;
      } else {
        return null;
      }
      at = stop + 1;
    }
    if ((gap < 0) != (count == GROUPS)) {
      return null;
    }
    long[] halves = new long[2];
    for (int i = 0; i < count; i++) {
      int place = i < gap ? i : i + GROUPS - count;
      halves[place / 4] |= (long) groups[i] << (48 - place % 4 * 16);
    }
    return new IpAddress(halves[0], halves[1]);
  }

  private static int group(CharSequence text, int start, int end) {
    for (int i = start; i < end; i++) {
      if (!HexFormat.isHexDigit(text.charAt(i))) {
        return -1;
      }
    }
    return end > start && end - start <= 4 ? HexFormat.fromHexDigits(text, start, end) : -1;
  }

  private static int find(CharSequence text, char wanted, int start, int end) {
    int at = start;
    while (at < end && text.charAt(at) != wanted) {
      at++;
    }
    return at;
  }

  static String format(IpAddress address) {
    if (address.isV4()) {
      int bits = (int) address.low();
      return (bits >>> 24)
          + "."
          + (bits >> 16 & 255)
          + "."
          + (bits >> 8 & 255)
          + "."
          + (bits & 255);
    }
    int gapEnd = 0;
    int gapLength = 1;
    int zeros = 0;
    for (int i = 0; i < GROUPS; i++) {
      zeros = groupAt(address, i) == 0 ? zeros + 1 : 0;
      if (zeros > gapLength) {
        gapLength = zeros;
        gapEnd = i + 1;
      }
    }
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < GROUPS; i++) {
      if (i == gapEnd - gapLength) {
        text.append("::");
      } else if (i < gapEnd - gapLength || i >= gapEnd) {
        text.append(i == 0 || i == gapEnd ? "" : ":");
        text.append(Integer.toHexString(groupAt(address, i)));
      }
    }
    return text.toString();
  }

  private static int groupAt(IpAddress address, int place) {
    return (int) ((place < 4 ? address.high() : address.low()) >> (48 - place % 4 * 16)) & 0xffff;
  }
}
