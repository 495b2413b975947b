package io.sfmirror.simulator;

import org.jspecify.annotations.Nullable;

/** Writes XML as Salesforce does. */
final class Xml {
  static final String ENVELOPE =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?><soapenv:Envelope"
          + " xmlns:soapenv=\"http://schemas.xmlsoap.org/soap/envelope/\""
          + " xmlns:xsd=\"http://www.w3.org/2001/XMLSchema\""
          + " xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\"";

  private final StringBuilder out = new StringBuilder();

  Xml raw(String markup) {
    out.append(markup);
    return this;
  }

  Xml add(String name, @Nullable Object value) {
    return add(name, "", value);
  }

  Xml add(String name, String attributes, @Nullable Object value) {
    if (value == null) {
      return raw("<" + name + " xsi:nil=\"true\"/>");
    }
    out.append('<').append(name).append(attributes).append('>');
    value.toString().codePoints().forEach(this::escape);
    return raw("</" + name + ">");
  }

  // Which forms Salesforce uses for CR and for emoji is unknown, so these are the ones that XML
  // parsers get wrong: a literal CR, and a numeric reference.
  private void escape(int c) {
    switch (c) {
      case '<' -> out.append("&lt;");
      case '>' -> out.append("&gt;");
      case '&' -> out.append("&amp;");
      case '\'' -> out.append("&apos;");
      case '"' -> out.append("&quot;");
      default -> {
        if (c > 0xFFFF) {
          out.append("&#").append(c).append(';');
        } else if (c >= ' '
            ? c < 0xFFFE && !Character.isSurrogate((char) c)
            : "\t\n\r".indexOf(c) >= 0) {
          out.append((char) c);
        }
      }
    }
  }

  static String unescape(String text) {
    return text.replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&apos;", "'")
        .replace("&quot;", "\"")
        .replace("&amp;", "&");
  }

  @Override
  public String toString() {
    return out.toString();
  }
}
