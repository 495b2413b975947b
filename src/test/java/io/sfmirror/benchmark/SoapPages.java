package io.sfmirror.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Renders rows as the gzipped bodies of SOAP replies. No value needs escaping. */
final class SoapPages {
  private SoapPages() {}

  private interface Body {
    void write(Writer out) throws IOException;
  }

  /** The locator is the object's name and the number of the next row. */
  static byte[] soap(
      String object, List<String> fields, int from, int to, int total, IntFunction<String[]> rows) {
    String call = from == 0 ? "queryAllResponse" : "queryMoreResponse";
    List<String> names = fields.stream().map(Rows::name).toList();
    return gzip(
        out -> {
          out.write(
              "<?xml version=\"1.0\" encoding=\"UTF-8\"?><soapenv:Envelope"
                  + " xmlns:soapenv=\"http://schemas.xmlsoap.org/soap/envelope/\""
                  + " xmlns=\"urn:partner.soap.sforce.com\""
                  + " xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\""
                  + " xmlns:sf=\"urn:sobject.partner.soap.sforce.com\"><soapenv:Body><"
                  + call
                  + "><result xsi:type=\"QueryResult\"><done>"
                  + (to == total)
                  + "</done>"
                  + (to == total
                      ? "<queryLocator xsi:nil=\"true\"/>"
                      : "<queryLocator>" + object + "-" + to + "</queryLocator>"));
          for (int i = from; i < to; i++) {
            String[] row = rows.apply(i);
            StringBuilder record =
                new StringBuilder(
                    "<records xsi:type=\"sf:sObject\"><sf:type>"
                        + object
                        + "</sf:type><sf:Id>"
                        + row[0]
                        + "</sf:Id>");
            for (int f = 0; f < row.length; f++) {
              record
                  .append("<sf:")
                  .append(names.get(f))
                  .append(
                      row[f] == null
                          ? " xsi:nil=\"true\"/>"
                          : ">" + row[f] + "</sf:" + names.get(f) + ">");
            }
            out.write(record.append("</records>").toString());
          }
          out.write(
              "<size>"
                  + total
                  + "</size></result></"
                  + call
                  + "></soapenv:Body></soapenv:Envelope>");
        });
  }

  private static byte[] gzip(Body body) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Writer out =
        new BufferedWriter(
            new java.io.OutputStreamWriter(
                new GZIPOutputStream(bytes, 1 << 16) {
                  {
                    def.setLevel(Deflater.BEST_SPEED);
                  }
                },
                UTF_8),
            1 << 16)) {
      body.write(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
