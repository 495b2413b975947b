package io.sfmirror.salesforce.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.rows.RowSink;
import java.io.InputStream;
import java.io.StringWriter;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;
import org.jspecify.annotations.Nullable;

/**
 * Streams the records out of a SOAP reply as text, and leaves the rest for force-wsc. Left to
 * itself, force-wsc holds a whole page in memory, rounds anyType numbers through a double, turns CR
 * LF into LF and cuts numeric references to emoji to 16 bits.
 */
public final class RecordTap {
  private final String element;
  private final Map<String, Integer> positions = new HashMap<>();
  private final List<String> names;
  private final RowSink sink;
  private long count;

  /** Passes the named children of each such element to the sink. */
  public RecordTap(String element, List<String> names, RowSink sink) {
    this.element = element;
    this.names = names;
    this.sink = sink;
    names.forEach(name -> positions.put(name, positions.size()));
  }

  public long count() {
    return count;
  }

  /** Returns the reply without the records. */
  byte[] readRecords(InputStream reply) throws XMLStreamException {
    count = 0;
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    // From Java 24 these limits count every &amp; and &lt;, which rich text is full of.
    factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", "0");
    factory.setProperty("jdk.xml.totalEntitySizeLimit", "0");
    XMLStreamReader in = factory.createXMLStreamReader(new CarriageReturns(reply));
    StringWriter rest = new StringWriter();
    XMLStreamWriter out = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(rest);
    while (in.hasNext()) {
      int event = in.next();
      if (event == XMLStreamConstants.DTD) {
        throw new XMLStreamException("SOAP allows no DOCTYPE");
      } else if (in.isStartElement() && in.getLocalName().equals(element)) {
        record(in);
      } else if (in.isStartElement()) {
        copyStart(in, out);
      } else if (in.isEndElement()) {
        out.writeEndElement();
      } else if (in.isCharacters()) {
        out.writeCharacters(in.getText());
      }
    }
    out.flush();
    return rest.toString().getBytes(UTF_8);
  }

  private void record(XMLStreamReader in) throws XMLStreamException {
    @Nullable String[] values = new String[names.size()];
    BitSet seen = new BitSet();
    while (in.nextTag() == XMLStreamConstants.START_ELEMENT) {
      // Every record starts with its type and Id, so a selected Id comes twice.
      Integer position = positions.get(in.getLocalName());
      Object value = value(in);
      if (position != null) {
        values[position] = value == null ? null : value.toString();
        seen.set(position);
      }
    }
    if (seen.isEmpty()) {
      // A nil record stands for an empty result.
      return;
    }
    if (seen.cardinality() < names.size()) {
      throw SalesforceFailure.broken(
          "a record lacks the field " + names.get(seen.nextClearBit(0)), null);
    }
    count++;
    sink.row(values);
  }

  /** The element's text, JSON if it has children, or null if it is empty. */
  private static @Nullable Object value(XMLStreamReader in) throws XMLStreamException {
    StringBuilder text = new StringBuilder(0);
    ObjectNode children = null;
    while (in.next() != XMLStreamConstants.END_ELEMENT) {
      if (in.isStartElement()) {
        children = children == null ? Json.MAPPER.createObjectNode() : children;
        addChild(children, in.getLocalName(), Json.MAPPER.valueToTree(value(in)));
      } else if (in.isCharacters()) {
        text.append(in.getTextCharacters(), in.getTextStart(), in.getTextLength());
      }
    }
    return children != null ? children : text.isEmpty() ? null : text.toString();
  }

  private static void addChild(ObjectNode parent, String name, JsonNode child) {
    JsonNode earlier = parent.get(name);
    if (earlier instanceof ArrayNode list) {
      list.add(child);
    } else {
      parent.set(name, earlier == null ? child : parent.arrayNode().add(earlier).add(child));
    }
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
