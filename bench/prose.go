package main

// prose is a customer's review in three languages, with the punctuation and line breaks that people type.
var prose = []struct{ language, text string }{
	{"French", "J’ai commandé cette lampe à la fin de l’été, après avoir longtemps hésité entre deux modèles. Le colis est arrivé " +
		"dès le lendemain, bien protégé, et le montage ne m’a pris qu’une dizaine de minutes. La lumière est chaude sans être " +
		"jaune, ce qui me permet de lire très tard sans gêner personne.\nMon seul regret concerne le câble, un peu court pour une " +
		"pièce où les prises sont rares. Le vendeur, à qui j’ai écrit un dimanche, m’a répondu : « Nous vous envoyons une rallonge. » " +
		"Elle était dans ma boîte aux lettres le mercredi. Depuis, ma sœur a acheté la même pour son atelier, où elle répare des " +
		"montres, et elle trouve que le bras articulé tient mieux que celui de son ancienne lampe, qui coûtait pourtant 120 €. " +
		"Nous verrons bien comment elle vieillira, mais pour le moment je la conseille volontiers. "},
	{"Russian", "Я заказала эту лампу в конце лета, хотя долго не могла выбрать между двумя моделями. Посылка пришла уже на " +
		"следующий день, а сборка заняла не больше 10 минут. Свет тёплый, но не жёлтый, поэтому можно читать допоздна и никому " +
		"не мешать.\nЕдинственный недостаток — короткий провод: в нашей комнате мало розеток. Я написала продавцу в воскресенье, " +
		"и он ответил: «Мы вышлем вам удлинитель». В среду тот уже лежал в почтовом ящике. Потом сестра купила такую же для " +
		"мастерской, где она чинит часы, и говорит, что кронштейн держится крепче, чем у прежней, которая стоила вдвое дороже. " +
		"Посмотрим, что будет через год, но пока я охотно советую её всем знакомым. "},
	{"Chinese", "这盏台灯是我夏末买的，下单之前在两个型号之间犹豫了很久。包裹第二天就到了，包装很结实，安装只用了10分钟左右。" +
		"灯光柔和，又不发黄，晚上看书看到很晚也不会影响家人休息。\n唯一的遗憾是电源线有点短，而我们房间里的插座偏偏不多。" +
		"我星期天给卖家留了言，对方回复说：“我们马上给您寄一根延长线。”星期三果然就收到了。后来姐姐也买了一盏，放在她修手表的工作室里。" +
		"她说灯臂比原来那盏稳得多，还能用USB接口给手机充电，价钱却只有一半。不知道用上一年以后会怎么样，不过到目前为止，我很愿意把它推荐给朋友们。"},
}
