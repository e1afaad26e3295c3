package dev.weir.chart;

import java.util.Locale;

/** The colours of a chart. The page gives each a shade for light screens and one for dark. */
public enum ChartColour {
  BLUE,
  ORANGE,
  GREEN,
  RED,
  PURPLE,
  GREY;

  String cssClass() {
    return name().toLowerCase(Locale.ROOT);
  }
}
