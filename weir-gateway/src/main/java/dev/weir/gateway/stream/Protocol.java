package dev.weir.gateway.stream;

/** The version of HTTP that a caller speaks. */
public enum Protocol {
  HTTP_1_0("1.0"),
  HTTP_1_1("1.1"),
  HTTP_2("2");

  private final String number;
  private final String via;

  Protocol(String version) {
    number = version;
    via = version + " weir";
  }

  public String number() {
    return number;
  }

  /** The gateway's entry in {@code Via}. */
  public String via() {
    return via;
  }
}
