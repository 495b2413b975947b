package io.sfmirror.privacy;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.privacy.Origin.Link;
import io.sfmirror.privacy.Origin.Rows;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The standard fields that repeat another field's value, where neither their describes nor their
 * names say so.
 */
final class KnownCopies {
  private static final String PEOPLES_EMAILS =
      "Contact.Email:email Lead.Email:email User.Email:email";

  // Each line has objects, their fields, and the origins. "=" stands for a plain copy, and "~" for
  // anything else. In an origin, "*" is the field's own name and "_" its own object, and a type
  // follows where it is not the field's own.
  private static final String TABLE =
      """
      Case ContactEmail,SuppliedEmail = Contact.Email:email
      Case ContactPhone,SuppliedPhone = Contact.Phone:phone
      Case ContactMobile = Contact.MobilePhone
      Case ContactFax = Contact.Fax
      Case SuppliedName = Contact.Name
      Case Comments = CaseComment.CommentBody
      CampaignMember Salutation,Name,FirstName,LastName,Title,Description = Contact.* Lead.*
      CampaignMember Email,Phone,Fax,MobilePhone,LeadSource = Contact.* Lead.*
      CampaignMember DoNotCall,HasOptedOutOfEmail,HasOptedOutOfFax = Contact.* Lead.*
      CampaignMember Street,City,State,PostalCode,Country = Contact.Mailing* Lead.*
      CampaignMember CompanyOrAccount = Account.Name Lead.Company
      Contact,Lead EmailBouncedReason ~ _.Email:email
      User Username = User.Email:email
      User Alias,CommunityNickname ~ User.Name
      Idea,IdeaComment CreatorName ~ User.Name User.CommunityNickname
      Idea,IdeaComment CreatorFullPhotoUrl = User.FullPhotoUrl
      Idea,IdeaComment CreatorSmallPhotoUrl = User.SmallPhotoUrl
      EmailMessage FromAddress,ValidatedFromAddress = EMAILS _.FromAddress:email
      EmailMessage ToAddress,CcAddress,BccAddress ~ EMAILS
      EmailMessage FromName ~ _.FromAddress:email Contact.Name Lead.Name User.Name
      EmailMessage Headers ~ _.FromAddress:email _.ToAddress _.CcAddress _.BccAddress _.FromName _.Subject
      EmailMessage Name ~ _.Subject
      EmailMessage TextBody,HtmlBody ~ _.TextBody _.HtmlBody
      EmailMessageRelation RelationAddress = EMAILS
      ContactPointEmail Name = _.EmailAddress:email
      ContactPointPhone Name,FormattedInternationalPhoneNumber,FormattedNationalPhoneNumber ~ _.TelephoneNumber:phone
      ContentDocument,ContentVersion,ContentNote Title,Description = ContentDocument.* ContentVersion.* ContentNote.*
      ContentVersion PathOnClient ~ _.Title
      ContentVersion,ContentNote VersionData,Content,TextPreview ~ ContentVersion.VersionData:base64 ContentNote.Content:base64
      Opportunity ExpectedRevenue ~ _.Amount
      OpportunityHistory StageName,Amount,ExpectedRevenue,CloseDate,Probability,ForecastCategory = Opportunity.*
      OpportunityHistory PrevAmount = Opportunity.Amount
      OpportunityHistory PrevCloseDate = Opportunity.CloseDate
      OpportunityLineItem Name ~ Opportunity.Name Product2.Name
      OpportunityLineItem,PricebookEntry ProductCode = Product2.*
      PricebookEntry Name = Product2.*
      """
          .replace("EMAILS", PEOPLES_EMAILS);

  /**
   * One origin in the table, with the field's name filled in. The type is null if it is the field's
   * own.
   */
  private record Known(Link link, String object, String field, @Nullable String type) {}

  private static final Map<String, List<Known>> BY_FIELD = parse();

  private KnownCopies() {}

  /** By {@code Object.Field}. */
  private static Map<String, List<Known>> parse() {
    Map<String, List<Known>> byField = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line : TABLE.lines().toList()) {
      List<String> words = List.of(line.split(" "));
      Link link = words.get(2).equals("=") ? Link.COPY : Link.MIXED;
      for (String object : words.get(0).split(",", -1)) {
        for (String field : words.get(1).split(",", -1)) {
          byField.put(
              object + "." + field,
              words.stream()
                  .skip(3)
                  .map(origin -> origin.replace("*", field).split("[.:]", -1))
                  .map(
                      parts ->
                          new Known(link, parts[0], parts[1], parts.length > 2 ? parts[2] : null))
                  .toList());
        }
      }
    }
    return byField;
  }

  static Stream<Origin> originsOf(FieldRef field, Origins origins) {
    return BY_FIELD.getOrDefault(field.toString(), List.of()).stream()
        .map(
            known -> {
              String type = requireNonNullElse(known.type, field.type());
              return known.object.equals("_")
                  ? new Origin(field.sibling(known.field, type), known.link, Rows.SAME, "shows")
                  : new Origin(
                      origins.standardField(known.object, known.field, type),
                      known.link,
                      Rows.OTHER,
                      "shows");
            });
  }
}
