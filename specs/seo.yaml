# yaml-language-server: $schema=../schema/spec.schema.json
mcpgen: 1
name: seo
description: Search rankings of a site's keywords.
storage: memory

entities:
  ranking:
    tools: []
    key: [domain, keyword, region]
    data: data/rankings.csv
    fields:
      domain: string
      keyword: string
      region: string
      position: { type: integer, minimum: 1 }
      url: string

tools:
  # The handler reads the rankings through the typed store.
  get_keyword_rankings:
    custom: true
    description: Возвращает место сайта в поиске по каждой из указанных фраз.
    input:
      domain: { type: string, example: mysite.com }
      keywords: { type: string, list: true, minItems: 1, maxItems: 50 }
      region: { type: string, default: ru-RU }
    output:
      rankings:
        list: true
        fields: { keyword: string, position: integer?, url: string? }
    examples:
      - input: { domain: mysite.com, keywords: [купить плед] }
        expect: { rankings: [{ position: 7, url: mysite.com/catalog/pledy }] }
