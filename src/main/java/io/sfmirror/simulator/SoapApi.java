package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The calls of the Partner API that a replicator needs. */
record SoapApi(SimulatedOrg org, Logins logins, Cursors cursors) {
  private static final int MOST_DESCRIBES = 100;

  Response handle(Request request) {
    String call = request.operation();
    if (!request.headers().containsKey("soapaction")
        || !request.headers().getOrDefault("content-type", "").startsWith("text/xml")) {
      throw new Refusal(
          "INVALID_OPERATION",
          "SOAPAction HTTP header missing, or the content type is not text/xml");
    }
    Xml xml =
        new Xml()
            .raw(
                Xml.ENVELOPE
                    + " xmlns=\"urn:partner.soap.sforce.com\""
                    + " xmlns:sf=\"urn:sobject.partner.soap.sforce.com\">");
    if (call.equals("login")) {
      logins.soapLogin(request, xml.raw("<soapenv:Body><loginResponse>"));
    } else {
      if (!logins.useForSoap(argument(request, "sessionId"), request.apiVersion())) {
        throw new Refusal(
            "INVALID_SESSION_ID", "Invalid Session ID found in SessionHeader: Illegal Session");
      }
      xml.raw("<soapenv:Header><LimitInfoHeader><limitInfo>").add("current", org.spendApiCall());
      xml.add("limit", org.apiLimit())
          .add("type", "API REQUESTS")
          .raw("</limitInfo></LimitInfoHeader></soapenv:Header>");
      synchronized (org) {
        answer(call, request, xml.raw("<soapenv:Body><" + call + "Response>"));
      }
    }
    return Response.xml(
        200, xml.raw("</" + call + "Response></soapenv:Body></soapenv:Envelope>").toString());
  }

  private void answer(String call, Request request, Xml xml) {
    int batchSize =
        arguments(request, "batchSize").stream()
            .mapToInt(Integer::parseInt)
            .findFirst()
            .orElse(2000);
    String session = argument(request, "sessionId");
    switch (call) {
      case "getServerTimestamp" ->
          xml.raw("<result>")
              .add("timestamp", org.now().truncatedTo(ChronoUnit.MILLIS))
              .raw("</result>");
      case "getUserInfo" -> userInfo(org, xml.raw("<result>")).raw("</result>");
      case "describeGlobal" -> {
        xml.raw("<result>").add("encoding", "UTF-8").add("maxBatchSize", 200);
        org.objects().forEach(object -> DescribeXml.summary(xml, object));
        xml.raw("</result>");
      }
      case "describeSObjects" -> {
        List<String> names = arguments(request, "sObjectType");
        if (names.size() > MOST_DESCRIBES) {
          throw new Refusal(
              "EXCEEDED_MAX_TYPES_LIMIT", "Cannot describe more than 100 sObjects at a time");
        }
        names.forEach(name -> DescribeXml.full(xml, org.object(name)));
      }
      case "query", "queryAll" ->
          page(
              xml,
              cursors.first(Select.run(org, request, call.equals("queryAll")), batchSize, session));
      case "queryMore" ->
          page(xml, cursors.next(argument(request, "queryLocator"), batchSize, session));
      case "getUpdated" -> updated(request, xml);
      case "getDeleted" -> deleted(request, xml);
      default ->
          throw new Refusal("INVALID_OPERATION", "No operation available for request " + call);
    }
  }

  static Xml userInfo(SimulatedOrg org, Xml xml) {
    xml.add("accessibilityMode", false).add("chatterExternal", false).add("currencySymbol", "$");
    xml.add("orgAttachmentFileSizeLimit", 5_242_880).add("orgDefaultCurrencyIsoCode", "USD");
    xml.add("orgDefaultCurrencyLocale", "en_US").add("orgDisallowHtmlAttachments", false);
    xml.add("orgHasPersonAccounts", false)
        .add("organizationId", org.id())
        .add("organizationMultiCurrency", false);
    xml.add("organizationName", "Simulated org")
        .add("profileId", "00e000000000001AAA")
        .add("roleId", null);
    xml.add("sessionSecondsValid", 7200)
        .add("userDefaultCurrencyIsoCode", null)
        .add("userEmail", Logins.USERNAME);
    xml.add("userFullName", "Integration User")
        .add("userId", Logins.USER_ID)
        .add("userLanguage", "en_US");
    xml.add("userLocale", "en_US")
        .add("userName", Logins.USERNAME)
        .add("userTimeZone", org.userZone().getId());
    return xml.add("userType", "Standard").add("userUiSkin", "Theme3");
  }

  private void updated(Request request, Xml xml) {
    Instant start = Instant.parse(argument(request, "startDate"));
    Instant end = Instant.parse(argument(request, "endDate"));
    List<String> ids = org.object(argument(request, "sObjectType")).updated(start, end);
    xml.raw("<result>");
    ids.forEach(id -> xml.add("ids", id));
    xml.add("latestDateCovered", SimulatedObject.stamp(org.latestDateCovered(start, end)))
        .raw("</result>");
  }

  private void deleted(Request request, Xml xml) {
    DeleteLog.Answer answer =
        org.object(argument(request, "sObjectType"))
            .deleted(
                Instant.parse(argument(request, "startDate")),
                Instant.parse(argument(request, "endDate")));
    xml.raw("<result>");
    for (DeleteLog.Entry entry : answer.entries()) {
      xml.raw("<deletedRecords>")
          .add("deletedDate", SimulatedObject.stamp(entry.time()))
          .add("id", entry.id())
          .raw("</deletedRecords>");
    }
    xml.add("earliestDateAvailable", SimulatedObject.stamp(answer.earliestDateAvailable()));
    xml.add("latestDateCovered", SimulatedObject.stamp(answer.latestDateCovered()))
        .raw("</result>");
  }

  private static void page(Xml xml, Cursors.Page page) {
    Select select = page.select();
    xml.raw("<result xsi:type=\"QueryResult\">")
        .add("done", page.locator() == null)
        .add("queryLocator", page.locator());
    boolean withId = select.hasType("id");
    for (Map<String, String> row : page.rows()) {
      xml.raw("<records xsi:type=\"sf:sObject\">").add("sf:type", select.object().name());
      xml.add("sf:Id", withId ? row.get("Id") : null);
      for (JsonNode field : select.fields()) {
        String name = field.path("name").asText();
        String value = row.get(name);
        xml.add("sf:" + name, select.object().xmlAttributes(field, value), value);
      }
      xml.raw("</records>");
    }
    xml.add("size", select.rows().size()).raw("</result>");
  }

  static String argument(Request request, String name) {
    return arguments(request, name).stream().findFirst().orElse("");
  }

  private static List<String> arguments(Request request, String name) {
    return Pattern.compile("<(?:\\w+:)?" + name + "(?: [^>]*)?>([^<]*)</")
        .matcher(request.body())
        .results()
        .map(match -> Xml.unescape(match.group(1)))
        .toList();
  }
}
