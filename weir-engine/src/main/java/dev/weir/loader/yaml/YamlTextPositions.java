package dev.weir.loader.yaml;

import java.util.ArrayList;
import java.util.List;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.scanner.ScannerImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.tokens.ScalarToken;

/** Where keys and single values stand in a file's text, for those who change it in place. */
public final class YamlTextPositions {
  /** The chars of one key or value, less its quotes or the line with its {@code |} or {@code >}. */
  public record TextSpan(FilePosition place, int start, int end) {}

  private YamlTextPositions() {}

  /** In the file's order. The text must be one that {@link YamlFile#parse} has a tree for. */
  public static List<TextSpan> of(String source) {
    String text = YamlUnicodeSpaceCheck.normalize(source);
    int[] offsets = offsets(source, text);
    LoadSettings settings =
        LoadSettings.builder()
            .setBufferSize(text.length() + 1)
            .setCodePointLimit(Integer.MAX_VALUE)
            .build();
    var tokens =
        new ScannerImpl(settings, new StreamReader(settings, Ipv6FlowScalarFix.hide(text)));
    List<TextSpan> spans = new ArrayList<>();
    while (tokens.hasNext()) {
      if (tokens.next() instanceof ScalarToken token) {
        int start = offsets[token.getStartMark().orElseThrow().getIndex()];
        int end = offsets[token.getEndMark().orElseThrow().getIndex()];
        ScalarStyle style = token.getStyle();
        if (style == ScalarStyle.LITERAL || style == ScalarStyle.FOLDED) {
          int next = source.indexOf('\n', start);
          start = next < 0 ? end : Math.min(next, end);
        } else if (!token.isPlain()) {
          start++;
          end--;
        }
        spans.add(new TextSpan(FilePosition.of(token.getStartMark()), start, end));
      }
    }
    return spans;
  }

  /** For each code point that the parser sees, and for the end, its index in the source. */
  private static int[] offsets(String source, String text) {
    int[] points = text.codePoints().toArray();
    int[] offsets = new int[points.length + 1];
    int at = 0;
    for (int i = 0; i < points.length; i++) {
      while (source.codePointAt(at) != points[i]
          && YamlUnicodeSpaceCheck.hasNoWidth(source.charAt(at))) {
        at++;
      }
      offsets[i] = at;
      at += Character.charCount(points[i]);
    }
    offsets[points.length] = at;
    return offsets;
  }
}
