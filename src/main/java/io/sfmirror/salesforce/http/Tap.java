package io.sfmirror.salesforce.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.InputStream;
import java.io.StringWriter;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;
import org.jspecify.annotations.Nullable;

/**
 * Takes the elements of one name out of a SOAP reply as it streams in, and leaves the rest for
 * force-wsc, which would hold all of it in memory.
 */
public abstract class Tap {
  private final String element;

  Tap(String element) {
    this.element = element;
  }

  /** Comes before each reply, as a call may be retried. Returns the stream to parse. */
  abstract InputStream begin(InputStream reply);

  /** Reads one of the elements, from its start to its end. */
  abstract void take(XMLStreamReader in) throws XMLStreamException;

  /** Returns the reply without the elements. */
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
    while (in.hasNext()) {
      int event = in.next();
      if (event == XMLStreamConstants.DTD) {
        throw new XMLStreamException("SOAP allows no DOCTYPE");
      } else if (in.isStartElement() && in.getLocalName().equals(element)) {
        take(in);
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
