package io.sfmirror.salesforce.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.InputStream;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;
import org.jspecify.annotations.Nullable;

/**
 * Filters a SOAP reply before force-wsc parses it. As the reply streams in, it takes out the
 * elements of one name, which force-wsc would hold in memory all at once. Of the rest it passes on
 * only what sfmirror uses, as force-wsc fails on any element that is newer than it is.
 */
public class Tap {
  // By parent. The body's one child is named after the call, and has only results.
  private static final Map<String, Set<String>> USED_ELEMENTS =
      Map.of(
          "Envelope", Set.of("Header", "Body"),
          "Header", Set.of("LimitInfoHeader"),
          "LimitInfoHeader", Set.of("limitInfo"),
          "limitInfo", Set.of("current", "limit", "type"),
          "result",
              Set.of(
                  ("done queryLocator size timestamp earliestDateAvailable latestDateCovered"
                          + " sobjects organizationId userId userTimeZone passwordExpired serverUrl"
                          + " sessionId userInfo")
                      .split(" ")),
          "sobjects",
              Set.of("name", "queryable", "deprecatedAndHidden", "replicateable", "keyPrefix"),
          "userInfo", Set.of("organizationId"));

  /** Takes nothing out. */
  public static final Tap NONE = new Tap("");

  private final String element;

  Tap(String element) {
    this.element = element;
  }

  /** Comes before each reply, as a call may be retried. Returns the stream to parse. */
  InputStream begin(InputStream reply) {
    return reply;
  }

  /** Reads one of the elements, from its start to its end. */
  void take(XMLStreamReader in) throws XMLStreamException {
    skip(in);
  }

  private static void skip(XMLStreamReader in) throws XMLStreamException {
    ownText(in);
  }

  /** Reads an element to its end. Returns its text, without that of its children. */
  static String ownText(XMLStreamReader in) throws XMLStreamException {
    StringBuilder text = new StringBuilder(0);
    int depth = 1;
    while (depth > 0) {
      in.next();
      if (in.isStartElement()) {
        depth++;
      } else if (in.isEndElement()) {
        depth--;
      } else if (in.isCharacters() && depth == 1) {
        text.append(in.getText());
      }
    }
    return text.toString();
  }

  /** Returns what is left of the reply for force-wsc. */
  final byte[] read(InputStream reply) throws XMLStreamException {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    // From Java 24 these limits count every &amp; and &lt;, which rich text is full of.
    factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", "0");
    factory.setProperty("jdk.xml.totalEntitySizeLimit", "0");
    XMLStreamReader in = factory.createXMLStreamReader(begin(reply));
    StringWriter rest = new StringWriter();
    XMLStreamWriter out = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(rest);
    Deque<String> parents = new ArrayDeque<>();
    while (in.hasNext()) {
      int event = in.next();
      if (event == XMLStreamConstants.DTD) {
        throw new XMLStreamException("SOAP allows no DOCTYPE");
      } else if (in.isStartElement() && in.getLocalName().equals(element)) {
        take(in);
      } else if (in.isStartElement() && !isUsed(parents.peek(), in.getLocalName())) {
        skip(in);
      } else if (in.isStartElement()) {
        parents.push(in.getLocalName());
        copyStart(in, out);
      } else if (in.isEndElement()) {
        parents.pop();
        out.writeEndElement();
      } else if (in.isCharacters()) {
        out.writeCharacters(in.getText());
      }
    }
    out.flush();
    return rest.toString().getBytes(UTF_8);
  }

  private static boolean isUsed(@Nullable String parent, String child) {
    return parent == null
        || parent.equals("Body")
        || USED_ELEMENTS.getOrDefault(parent, Set.of("result")).contains(child);
  }

  private static void copyStart(XMLStreamReader in, XMLStreamWriter out) throws XMLStreamException {
    out.writeStartElement(
        orEmpty(in.getPrefix()), in.getLocalName(), orEmpty(in.getNamespaceURI()));
    for (int i = 0; i < in.getNamespaceCount(); i++) {
      out.writeNamespace(orEmpty(in.getNamespacePrefix(i)), orEmpty(in.getNamespaceURI(i)));
    }
    for (int i = 0; i < in.getAttributeCount(); i++) {
      out.writeAttribute(
          orEmpty(in.getAttributePrefix(i)),
          orEmpty(in.getAttributeNamespace(i)),
          in.getAttributeLocalName(i),
          in.getAttributeValue(i));
    }
  }

  private static String orEmpty(@Nullable String text) {
    return requireNonNullElse(text, "");
  }
}
