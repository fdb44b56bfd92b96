"""The 26 top categories of Yahoo Answers, which DOCS takes as its domains."""

from crowdsift.algorithms.domains.subjects import Subject, parse_subjects

PAPER_DOMAINS: list[Subject] = parse_subjects("""
Arts & Humanities: literature, painting, sculpture, philosophy, history, poetry, novelist, theatre
Beauty & Style: fashion, clothing, cosmetics, hairstyle, jewelry, perfume, skin care
Business & Finance: company, investment, banking, stock market, tax, insurance, advertising, trade
Cars & Transportation: automobile, vehicle, engine, motorcycle, truck, aircraft, railway, boat
Computers & Internet: software, computer hardware, programming, website, computer network, database
Consumer Electronics: television set, camera, cellphone, headphone, loudspeaker, gadget
Dining Out: restaurant, cafe, waiter, menu, fast food, pub
Education & Reference: school, university, teacher, student, homework, dictionary, grammar
Entertainment & Music: movie, actor, television show, song, singer, album, musician, celebrity
Environment: pollution, conservation, global warming, recycling, ecology, climate
Family & Relationships: marriage, friendship, dating, divorce, wedding, sibling
Food & Drink: cooking, recipe, beverage, wine, fruit, vegetable, meat, dessert
Games & Recreation: video game, board game, card game, toy, hobby, gambling, puzzle
Health: medicine, disease, symptom, drug, doctor, surgery, diet, mental health
Home & Garden: furniture, gardening, plumbing, home appliance, decorating, housework
Local Businesses: shop, retailer, barbershop, laundry, repairman, supermarket
News & Events: journalism, newspaper, headline, reporter, disaster, current events
Pets: dog, cat, aquarium, parrot, hamster, veterinarian
Politics & Government: election, president, parliament, law, political party, military, politician
Pregnancy & Parenting: baby, childbirth, toddler, breastfeeding, parent, child care
Science & Mathematics: physics, chemistry, biology, astronomy, geology, geography, algebra, zoology
Social Science: psychology, sociology, economics, anthropology, linguistics
Society & Culture: religion, holiday, etiquette, mythology, tradition, language, royalty
Sports: football, basketball, baseball, tennis, golf, athlete, championship, Olympic Games
Travel: tourism, hotel, vacation, airline, passport, city, country, island
Yahoo Products: Yahoo, email, search engine, instant messaging, web portal
""")
