"""Named pieces of regular expressions that several rules share. None has a capturing group."""

from legal_nlp.text.numerals import SMALL, YEAR

IN_CLAUSE = "[^，：；]"  # a character that ends no clause
ORDINAL = "[一二三四五六七八九十]{1,3}"
FULL_DATE = rf"{YEAR}年(?:{SMALL}|元)月{SMALL}日"

# Parties. A role is a standing, after any words that say at which stage or in which suit the party has it.
_STAGE = (
    "原审|(?:一、)?原?[一二再]审|原|[本反]诉|共同|追加|第[一二三四五六七八九]"
    "|刑事|附带民事(?:公益)?(?:诉讼)?|附带诉讼|(?:民事|公益)诉讼"
)
_STANDING = (
    "[原被]告(?:人(?!民|[寿保][财保])|单位)?|第三人|被?(?:上诉|申诉)(?:人|单位)|被?申请(?:再审|执行|复议|追加|保全)?人"
    "|(?:公诉|抗诉|复议|赔偿义务|执行|支持起诉|申请)机关|被害人|自诉人|起诉人|被?反诉人|罪犯"
    "|被执行人|赔偿请求人|(?:复议|执行)申请人|异议人|案外人|利害关系人"
)
PLAIN_ROLE = rf"(?:(?:{_STAGE})、?){{0,4}}(?:{_STANDING})"
ROLE = rf"{PLAIN_ROLE}(?:[暨兼、]{PLAIN_ROLE}|[暨兼](?:法定|诉讼)代[理表]人)?(?:（[^（）\n]{{1,50}}）)?"

# Courts and their documents.
_PLACE_LETTER = r"(?:(?![书案网]|审理|不服)(?:[^\W\d_]|×))"
COURT = rf"{_PLACE_LETTER}{{2,32}}?法院(?:{_PLACE_LETTER}{{2,14}}?分院|赔偿委员会)?"
CASE_NUMBER = (
    r"[（〔\[［【﹝][\dXx×]{4}[）〕\]］】﹞][^，。；：\n号]{1,30}?[\dXx×*＊一二三四五六七八九十]号"
    rf"(?:之{ORDINAL}|-\d{{1,2}})?"
)
BRANCH_OF_LAW = "刑事附带民事(?:公益诉讼)?|行政附带民事|行政赔偿|国家赔偿|司法救助|民事|刑事|行政|执行|赔偿"
EARLIER_INSTANCE = "(?:原?[一二]审|原审|原再审|初审|重审)"

# Crimes and money.
OFFENCE = r"(?:犯罪|(?![犯罪]|的[^食产医卫]|判处|被告|一案)(?:[^\W\d_]|、)|(?<=侵)犯|（[^\W\d_]{2,6}）){2,32}+罪"
COURT_FEE = "(?:受理|诉讼|保全|公告|申请|上诉|邮寄送达)费"
PENALTY = "死刑|无期徒刑|有期徒刑|拘役|管制"
PAYS = (  # as verbs: not the nouns 赔偿金 and 赔偿责任, nor what has been paid already
    "(?<![已未拒])(?<!已经)(?<!经济)(?<!逾期)(?<![中停]止)(?<!不得)(?<!擅自)(?<!实际)"
    "(?:赔偿|赔付|支付|给付|偿还|偿付|返还|退还|归还|退赔|补偿|理赔|清偿|付给|赔给|补足|补发|退回|交付|付还|补缴|缴纳|交纳)"
    "(?!的|[金款费]|责任|义务|限额|范围|比例|之日|期[限间]|日|完毕|方式|标准|数?额)"
)
ORGANIZATION = "公司|[支分银商]行|厂|医院|学校|[大中小]学|中心|合作社|信用社|[商酒饭]店|经营部|委员会|村委会|分局|集团"

# Common surnames, less those that are also words which stand before 某 or a number, such as 于, 向 and 方.
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟谭陆汪范金石廖贾夏韦白"
    "邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵钱严覃武戴莫孔汤温康施牛樊葛邢齐乔伍庞颜倪庄聂章鲁岳翟殷詹申耿兰焦俞柳甘祝宁符舒阮柯"
    "梅童凌毕季裴霍涂苗谷盛曲翁冉骆蓝辛靳柴蒙鲍华喻祁蒲滕屈饶牟艾尤穆卓褚娄窦戚岑卜荣"
)
